package workshop.idempotency;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;
import workshop.common.Problem;
import workshop.common.Program;
import workshop.idempotency.OrderEvent.State;

/** Places each argument as an order, or one with a new id. It never talks to RabbitMQ: {@link Relay} does. */
public final class Shop {
    private static final String ORDER = "INSERT INTO orders (id) VALUES (?) ON CONFLICT (id) DO NOTHING";
    private static final String EVENT = "INSERT INTO outbox (id, body, written_at) VALUES (?, ?, ?)";

    private Shop() {}

    public static void main(String[] args) {
        Program.run(broker -> {
            try (Database database = Database.at(Database.FILE)) {
                for (String order : args.length == 0 ? List.of("order-" + UUID.randomUUID()) : List.of(args)) {
                    if (order.isBlank()) {
                        throw new Problem("An order's id is blank.", "give ids such as order-1");
                    }
                    System.out.println((place(database, order) ? "Placed: " : "Placed before: ") + order);
                }
            } catch (SQLException e) {
                throw Database.problem(e);
            }
        });
    }

    /** The order and its event commit together. Says whether the order is new. */
    public static boolean place(Database database, String order) throws SQLException {
        return database.transaction(sql -> {
            boolean isNew = Database.update(sql, ORDER, order) == 1;
            if (isNew) {
                addToOutbox(sql, new OrderEvent(order, State.CREATED));
            }
            return isNew;
        });
    }

    /** The row's id becomes the message id, so it is the same however often the row is published. */
    public static int addToOutbox(Connection sql, OrderEvent event) throws SQLException {
        return Database.update(sql, EVENT, UUID.randomUUID().toString(), event.text(), System.currentTimeMillis());
    }
}
