package workshop.common;

import java.util.concurrent.Callable;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Waiting for a server that is down. That is no fault of the message in hand, so nothing is parked for it. */
public final class Outage {
    private Outage() {}

    /** Repeats the work for as long as it fails with an outage. Any other failure is thrown, as is the last on give-up. */
    public static <T extends @Nullable Object> T waitOut(
            Callable<T> work, Predicate<Exception> isOutage, BooleanSupplier giveUp) throws Exception {
        for (int failures = 0; ; failures++) {
            try {
                return work.call();
            } catch (Exception e) {
                if (!isOutage.test(e) || giveUp.getAsBoolean()) {
                    throw e;
                } else if (failures % 30 == 0) { // about once a minute
                    LoggerFactory.getLogger(Outage.class).warn("Waiting out an outage: {}", e.getMessage());
                }
                Thread.sleep(backOffMillis(failures));
            }
        }
    }

    /** Doubles from 25 ms to 1.6 s, plus jitter so that clients do not all come back at once. */
    static long backOffMillis(int failures) {
        return (long) ((25L << Math.min(failures, 6)) * (1 + Math.random() / 2));
    }
}
