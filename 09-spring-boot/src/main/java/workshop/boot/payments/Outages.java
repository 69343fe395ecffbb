package workshop.boot.payments;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.sql.SQLException;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.amqp.AmqpException;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.dao.DataAccessException;
import org.springframework.stereotype.Component;
import org.springframework.transaction.TransactionException;

/** Tells an outage from a message's own failure, and waits it out. */
@Component
class Outages {
    private static final Logger log = LoggerFactory.getLogger(Outages.class);
    private static final long FIRST_PAUSE_MILLIS = 100;
    private static final long LONGEST_PAUSE_MILLIS = 5_000;

    /**
     * The SQLSTATEs of a bad value, a broken constraint, and a trigger that raises. Not 23502: we never send a null,
     * so the table has gained a column, and every message would fail. Nor 54000, a limit: PostgreSQL says that too
     * when it refuses all writes until it is vacuumed.
     */
    private static final Pattern BAD_DATA = Pattern.compile("(?!23502)(22|23|P0)...");

    private final CountDownLatch closing = new CountDownLatch(1);

    /** Leaves the listener, so that its messages go back to the queue. */
    static final class ShuttingDown extends RuntimeException {
        ShuttingDown(Throwable outage) {
            super("Shutting down during an outage", outage);
        }
    }

    /** True if the database refuses these values, and would take others. */
    static boolean isBadData(RuntimeException e) {
        return NestedExceptionUtils.getMostSpecificCause(e) instanceof SQLException cause
                && BAD_DATA.matcher(String.valueOf(cause.getSQLState())).matches();
    }

    /** A missing table or permission counts too: it hits every message until a person mends it. */
    private static boolean isOutage(RuntimeException e) {
        boolean fromTheDatabase = e instanceof DataAccessException || e instanceof TransactionException;
        return (fromTheDatabase && !isBadData(e)) || e instanceof AmqpException;
    }

    /** Repeats the work for as long as the database or the broker fails. The messages stay unacked meanwhile. */
    <T> T waitOut(Supplier<T> work) {
        for (long pause = FIRST_PAUSE_MILLIS; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MILLIS)) {
            try {
                return work.get();
            } catch (RuntimeException e) {
                if (!isOutage(e)) {
                    throw e;
                }
                String server = e instanceof AmqpException ? "RabbitMQ" : "the database";
                log.warn(
                        "Waiting for {}: {}",
                        server,
                        NestedExceptionUtils.getMostSpecificCause(e).toString());
                pause(pause, e);
            }
        }
    }

    private void pause(long millis, RuntimeException outage) {
        try {
            if (!closing.await(millis, MILLISECONDS)) {
                return;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        throw new ShuttingDown(outage);
    }

    @EventListener(ContextClosedEvent.class)
    void stopWaiting() {
        closing.countDown();
    }
}
