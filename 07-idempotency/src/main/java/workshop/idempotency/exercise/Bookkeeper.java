package workshop.idempotency.exercise;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Delivery;
import java.io.IOException;
import java.sql.SQLException;
import workshop.idempotency.Database;

/**
 * Writes each payment into the books. Several bookkeepers run at once, and share these two tables:
 *
 * <pre>
 * entries (account TEXT NOT NULL, cents BIGINT NOT NULL)   one row for each payment
 * booked  (id TEXT PRIMARY KEY)                            the message id of each payment that has its row
 * </pre>
 */
public final class Bookkeeper {
    private Bookkeeper() {}

    /**
     * Handles one delivery. {@code Payment.from(messageId, body)} reads it. What must hold:
     *
     * <ol>
     *   <li>Each payment gets exactly one row in {@code entries}, however often it comes, whenever a bookkeeper
     *       crashes, and even if two of them hold a copy at the same time.
     *   <li>A payment that has its row is acknowledged. So is a repeat of it. Other deliveries on the channel are left
     *       alone.
     *   <li>A message that {@code Payment.from} refuses goes to the queue's dead-letter exchange.
     *   <li>If the database fails, even for one statement, the {@link SQLException} comes out, and the delivery is
     *       neither acknowledged nor handed back. The caller waits, and calls this again.
     * </ol>
     *
     * <p>The check runs on SQLite, but lets a second bookkeeper in wherever PostgreSQL would.
     */
    public static void handle(Channel channel, Delivery delivery, Database database) throws IOException, SQLException {
        // TODO: write this method.
        throw new UnsupportedOperationException("Bookkeeper.handle is not written yet");
    }
}
