package workshop.pubsub;

import com.rabbitmq.client.Delivery;
import java.util.Objects;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * How far one reader has come in a stream. The broker does not remember that: after a reconnect the client subscribes
 * at its first offset again, and every event since then comes a second time.
 */
public final class Bookmark {
    private static final Logger log = LoggerFactory.getLogger(Bookmark.class);

    private volatile long next;

    public Bookmark(long firstOffset) {
        next = firstOffset;
    }

    public static long offsetOf(Delivery delivery) {
        Object offset = delivery.getProperties().getHeaders().get("x-stream-offset");
        return (Long) Objects.requireNonNull(offset, "This delivery did not come from a stream");
    }

    public boolean isNew(Delivery delivery) {
        return offsetOf(delivery) >= next;
    }

    /** Call this once the event is handled. */
    public void movePast(Delivery delivery) {
        long offset = offsetOf(delivery);
        if (offset > next) {
            log.warn(
                    "The stream has no events at offsets {} to {}. Its limits may have dropped them.",
                    next,
                    offset - 1);
        }
        next = offset + 1;
    }
}
