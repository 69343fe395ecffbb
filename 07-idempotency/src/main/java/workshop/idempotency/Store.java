package workshop.idempotency;

import java.time.Duration;
import java.util.List;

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

    /** Trouble with the store and not with a message. Part of the batch may be applied, and it is safe to try again. */
    final class Unavailable extends Exception {
        private static final long serialVersionUID = 1L;

        public Unavailable(Exception cause) {
            super(cause.getMessage(), cause);
        }
    }

    /** Writes each marker and its effect in one atomic step. Returns a result for each payment, in order. */
    List<Result> apply(List<Payment> batch) throws Unavailable;

    @Override
    default void close() {}
}
