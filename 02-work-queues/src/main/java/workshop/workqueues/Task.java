package workshop.workqueues;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.Delivery;

/**
 * An order to pack.
 *
 * @param redelivered it was handed out before, so some or all of the work may already be done
 */
public record Task(String text, boolean redelivered) {
    public static Task from(Delivery delivery) {
        return new Task(
                new String(delivery.getBody(), UTF_8), delivery.getEnvelope().isRedeliver());
    }
}
