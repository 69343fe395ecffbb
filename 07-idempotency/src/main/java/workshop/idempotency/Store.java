package workshop.idempotency;

import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import workshop.common.Outage;

/** Holds the balances, and a marker for each payment that they include. */
public interface Store extends AutoCloseable {
    /** How long a marker is kept by default. A repeat that comes later than this takes effect again. */
    Duration WINDOW = Duration.ofDays(7);

    enum Result {
        APPLIED,
        /** Its marker was there already. */
        REPEAT,
        /** The store will never take it. It left neither a marker nor an effect. */
        REFUSED
    }

    /**
     * Trouble with the store and not with a message: it is down, or lacks a table or a permission. Part of the batch
     * may be applied, and it is safe to try again.
     */
    final class Unavailable extends Exception {
        private static final long serialVersionUID = 1L;

        public Unavailable(Exception cause) {
            this(String.valueOf(cause.getMessage()), cause);
        }

        public Unavailable(String reason, Exception cause) {
            super(reason, cause);
        }
    }

    /** Writes each marker and its effect in one atomic step. Returns a result for each payment, in order. */
    List<Result> apply(List<Payment> batch) throws Unavailable;

    /** Holds on to the batch through an outage, until told to give up. Requeueing would use up its delivery limit. */
    default List<Result> applyPatiently(List<Payment> batch, BooleanSupplier giveUp)
            throws Unavailable, InterruptedException {
        try {
            return Outage.waitOut(() -> apply(batch), Unavailable.class::isInstance, giveUp);
        } catch (Unavailable | InterruptedException | RuntimeException e) {
            throw e;
        } catch (Exception e) {
            throw new IllegalStateException(e); // apply throws no other
        }
    }

    @Override
    default void close() {}
}
