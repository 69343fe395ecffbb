package workshop.boot.payments;

import java.util.UUID;
import org.springframework.amqp.core.Message;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/**
 * Finds a message that kills the process, and parks it. The queue cannot: it counts a crash against every message that
 * the process held, good or bad.
 */
@Component
class Suspects {
    private static final int CRASHES = 3;

    private final JdbcClient jdbc;
    private final Outages outages;
    private final Failures failures;

    Suspects(JdbcClient jdbc, Outages outages, Failures failures) {
        this.jdbc = jdbc;
        this.outages = outages;
        this.failures = failures;
    }

    /** True if the message has come back several times, without an ack. */
    static boolean isSuspect(Message message) {
        Object header = message.getMessageProperties().getHeader("x-delivery-count");
        return header instanceof Number count && count.longValue() >= CRASHES;
    }

    /** Counts the try before the work, and forgets it afterwards. One at a time, so a crash counts for this one only. */
    synchronized void handleAlone(Message message, Runnable work) {
        UUID hash = UUID.nameUUIDFromBytes(message.getBody()); // its id may be missing
        int tries = outages.waitOut(
                () -> jdbc.sql("""
                        INSERT INTO suspects (body_hash) VALUES (?)
                        ON CONFLICT (body_hash) DO UPDATE SET tries = suspects.tries + 1 RETURNING tries""").param(hash).query(Integer.class).single());
        if (tries > CRASHES) {
            // Its row stays, because another crash may come before the ack.
            failures.park(
                    message, new IllegalStateException("the process died " + CRASHES + " times while handling it"));
        } else {
            work.run();
            outages.waitOut(() -> jdbc.sql("DELETE FROM suspects WHERE body_hash = ?")
                    .param(hash)
                    .update());
        }
    }
}
