package workshop.deadletter.exercise;

import com.rabbitmq.client.AMQP;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import workshop.common.ConfirmedPublisher;

/**
 * A refund that fails waits in a delay queue and comes back; after three attempts it is parked. That worked for years.
 * Since the upgrade to RabbitMQ 4, the bank has been asked for the same refund all night, and nothing is ever parked.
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
     * Called after each failed attempt, on whichever worker made it. Each worker is a process of its own. The caller
     * acks when this returns, so throw unless the copy is confirmed. A copy may differ only by added headers.
     */
    public void retryOrPark(AMQP.BasicProperties properties, byte[] body) {
        Map<String, Object> headers = new HashMap<>(Objects.requireNonNullElse(properties.getHeaders(), Map.of()));
        // TODO: count the attempts with something that goes up.
        long attempts = 1 + earlierAttempts(headers);

        String queue = attempts < MAX_ATTEMPTS ? WAITING : PARKED;
        AMQP.BasicProperties copy = properties.builder().headers(headers).build();
        publisher.publish("", queue, copy, body).join().orThrow();
    }

    private static long earlierAttempts(Map<String, Object> headers) {
        if (headers.get("x-death") instanceof List<?> deaths
                && !deaths.isEmpty()
                && deaths.get(0) instanceof Map<?, ?> latest
                && latest.get("count") instanceof Number count) {
            return count.longValue();
        }
        return 0;
    }
}
