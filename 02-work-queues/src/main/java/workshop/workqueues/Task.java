package workshop.workqueues;

import com.rabbitmq.client.Delivery;
import workshop.common.Text;

/**
 * An order to pack.
 *
 * @param redelivered it was handed out before, so some or all of the work may already be done
 */
public record Task(String text, boolean redelivered) {
    /** Throws an IllegalArgumentException if the body is not UTF-8, so that it ends among the failed tasks, whole. */
    public static Task from(Delivery delivery) {
        return new Task(Text.of(delivery.getBody()), delivery.getEnvelope().isRedeliver());
    }
}
