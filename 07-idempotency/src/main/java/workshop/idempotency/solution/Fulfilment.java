package workshop.idempotency.solution;

import java.sql.Connection;
import java.sql.SQLException;
import workshop.idempotency.OrderEvent;
import workshop.idempotency.OrderEvent.State;
import workshop.idempotency.OrderTracker;

/** Moves an order from created to paid to shipped, and only ever forwards. */
public final class Fulfilment {
    private Fulfilment() {}

    /** Runs in a transaction. The event is acked if this returns, and parked if it throws. */
    public static void apply(Connection sql, OrderEvent event) throws SQLException {
        State current = OrderTracker.lock(sql, event.order());
        int stepsAhead = event.state().stepsAfter(current);
        if (stepsAhead > 1) {
            throw new IllegalArgumentException(event.text() + " skips a state");
        }
        if (stepsAhead == 1) {
            OrderTracker.enter(sql, event.order(), event.state());
        }
    }
}
