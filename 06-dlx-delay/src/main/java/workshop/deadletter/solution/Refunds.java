package workshop.deadletter.solution;

import com.rabbitmq.client.AMQP;
import java.util.Map;
import workshop.common.ConfirmedPublisher;
import workshop.deadletter.parking.Copies;

/**
 * A refund that fails waits in a delay queue and comes back; after three attempts it is parked. The count travels in a
 * header of our own.
 */
public final class Refunds {
    public static final String WAITING = "lesson06.refunds.waiting";
    public static final String PARKED = "lesson06.refunds.parked";
    public static final int MAX_ATTEMPTS = 3;

    private final ConfirmedPublisher publisher;

    public Refunds(ConfirmedPublisher publisher) {
        this.publisher = publisher;
    }

    /**
     * Called after each failed attempt, on whichever worker made it. The caller acks when this returns, and must keep the
     * original if it throws.
     */
    public void retryOrPark(AMQP.BasicProperties properties, byte[] body) {
        if (Copies.hasUnreadableText(properties)) {
            throw new IllegalArgumentException("The refund's id or another property is not UTF-8: a copy would differ");
        }
        long attempts = 1 + earlierAttempts(Copies.headersOf(properties));
        Map<String, Object> headers = Copies.freshHeaders(properties);
        headers.put("attempts", attempts);
        if (attempts >= MAX_ATTEMPTS) {
            headers.put(Copies.PARKED_FROM, WAITING); // a replay goes there, and so back to the workers
            headers.put(Copies.PARKED_REASON, "failed " + attempts + " times");
        }

        String queue = attempts < MAX_ATTEMPTS ? WAITING : PARKED;
        AMQP.BasicProperties copy = Copies.properties(properties, headers);
        publisher.publish("", queue, copy, body).join().orThrow();
    }

    /** Any publisher can set any header, so keep the count within its bounds. */
    private static long earlierAttempts(Map<String, Object> headers) {
        long earlier = headers.get("attempts") instanceof Number count ? count.longValue() : 0;
        return Math.max(0, Math.min(earlier, MAX_ATTEMPTS));
    }
}
