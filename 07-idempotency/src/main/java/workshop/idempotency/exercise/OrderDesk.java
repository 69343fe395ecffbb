package workshop.idempotency.exercise;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.sql.SQLException;
import workshop.common.ConfirmedPublisher;
import workshop.idempotency.Database;
import workshop.idempotency.OrderEvent;
import workshop.idempotency.OrderEvent.State;
import workshop.idempotency.Topology;

/** Saves an order and tells the warehouse. It even waits for the confirm. Still, after each crash there are orders in the database that the warehouse never heard of. */
public final class OrderDesk {
    private OrderDesk() {}

    /**
     * The order and its event must both exist in the end, or neither. If this returns, both must. An order that is
     * placed twice, even at the same time, still has one event; the second call may throw. Copies of the event with
     * the same message id count as one. The lesson's {@code Relay} is running, and the database is SQLite.
     */
    public static void place(Database database, ConfirmedPublisher publisher, String order) throws SQLException {
        OrderEvent event = new OrderEvent(order, State.CREATED);
        // TODO: survive a crash between these two steps.
        database.transaction(sql -> Database.update(sql, "INSERT INTO orders (id) VALUES (?)", order));
        publisher
                .publish("", Topology.ORDERS, order, event.text().getBytes(UTF_8))
                .join()
                .orThrow();
    }
}
