package workshop.idempotency;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;
import workshop.common.Problem;
import workshop.common.Program;
import workshop.idempotency.OrderEvent.State;
import workshop.idempotency.outbox.Outbox;
import workshop.idempotency.sql.SqlErrors;
import workshop.idempotency.sql.Table;

/** Places each argument as an order, or one with a new id. It never talks to RabbitMQ: {@code Relay} does. */
public final class Shop {
    public static final List<Table> TABLES = List.of(new Table("orders", "CREATE TABLE orders (id TEXT PRIMARY KEY)"));

    private static final String ORDER = "INSERT INTO orders (id) VALUES (?) ON CONFLICT (id) DO NOTHING";
    private static final String FIND = "SELECT 1 FROM orders WHERE id = ?";

    private Shop() {}

    public static void main(String[] args) {
        Program.run(broker -> {
            try (Database database =
                    Database.fromEnvironment().withTables(TABLES).withTables(Outbox.TABLES)) {
                for (String order : args.length == 0 ? List.of("order-" + UUID.randomUUID()) : List.of(args)) {
                    if (order.isBlank()) {
                        throw new Problem("An order's id is blank.", "give ids such as order-1");
                    } else if (order.contains("\uFFFD")) { // what Java makes of any bytes that it cannot decode
                        throw new Problem("An order's id is not text in this locale.", "use UTF-8, as in LANG=C.UTF-8");
                    }
                    System.out.println((place(database, order) ? "Placed: " : "Placed before: ") + order);
                }
            } catch (SQLException e) {
                throw SqlErrors.problem(e);
            }
        });
    }

    /**
     * The order and its event commit together. Says whether the order is new. It needs {@link #TABLES} and
     * {@link Outbox#TABLES}.
     */
    public static boolean place(Database database, String order) throws SQLException {
        return database.transaction(sql -> {
            boolean isNew = Database.update(sql, ORDER, order) == 1;
            if (isNew) {
                addToOutbox(sql, new OrderEvent(order, State.CREATED));
            }
            SqlErrors.requireWritten(isNew || Database.exists(sql, FIND, order), "orders");
            return isNew;
        });
    }

    /** The event is published if the transaction on this connection commits, and only then. */
    public static int addToOutbox(Connection sql, OrderEvent event) throws SQLException {
        return Outbox.add(sql, event.text());
    }
}
