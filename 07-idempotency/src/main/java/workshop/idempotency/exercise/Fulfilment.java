package workshop.idempotency.exercise;

import java.sql.Connection;
import java.sql.SQLException;
import workshop.idempotency.OrderEvent;
import workshop.idempotency.OrderEvent.State;
import workshop.idempotency.OrderTracker;

/** Moves an order from created to paid to shipped. One customer saw "paid" twice. Another saw an order go from "shipped" back to "paid", and then got a second parcel. */
public final class Fulfilment {
    private Fulfilment() {}

    /**
     * Runs in a transaction, in several consumers at once. The event is acked if this returns, and parked if it
     * throws. A parked event may be sent again later. So a repeat must not throw, and an early event or a failure of
     * the database must not be forgotten.
     *
     * <p>The check runs on SQLite, but lets a second consumer in wherever PostgreSQL would.
     */
    public static void apply(Connection sql, OrderEvent event) throws SQLException {
        State current = OrderTracker.lock(sql, event.order());
        int stepsAhead = event.state().stepsAfter(current);
        if (stepsAhead > 1) {
            throw new IllegalArgumentException(event.text() + " skips a state");
        }
        // TODO: an event can come again, at once or much later.
        OrderTracker.enter(sql, event.order(), event.state());
    }
}
