package workshop.idempotency.solution;

import java.sql.SQLException;
import workshop.common.ConfirmedPublisher;
import workshop.idempotency.Database;
import workshop.idempotency.OrderEvent;
import workshop.idempotency.OrderEvent.State;
import workshop.idempotency.Shop;

/** Saves an order and its event in one transaction. The relay does the publishing. */
public final class OrderDesk {
    private OrderDesk() {}

    /** The order and its event must both exist in the end, or neither. The lesson's {@code Relay} is running. */
    public static void place(Database database, ConfirmedPublisher publisher, String order) throws SQLException {
        OrderEvent event = new OrderEvent(order, State.CREATED);
        database.transaction(sql -> {
            Database.update(sql, "INSERT INTO orders (id) VALUES (?)", order);
            return Shop.addToOutbox(sql, event);
        });
    }
}
