package workshop.workqueues.exercise;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import workshop.common.Subscription;
import workshop.workqueues.Task;
import workshop.workqueues.Tasks;

/**
 * Takes care never to leave a task unacknowledged. Yet each time the label printer jams, an order is never shipped,
 * and it is not in the queue of failed tasks either.
 */
public final class SafeWorker {
    private static final Logger log = LoggerFactory.getLogger(SafeWorker.class);

    private SafeWorker() {}

    /** A task that throws is tried again. One that always throws ends in {@link Tasks#FAILED}. */
    public static Subscription consume(Channel channel, Consumer<Task> work) throws IOException {
        Tasks.declare(channel);
        channel.basicQos(1);
        Subscription subscription = new Subscription(channel, (consumerTag, delivery) -> {
            long tag = delivery.getEnvelope().getDeliveryTag();
            try {
                work.accept(Task.from(delivery));
            } catch (RuntimeException e) {
                log.warn("Task failed: {}", e.toString());
            } finally {
                // TODO: tell the broker the truth about a task that threw.
                channel.basicAck(tag, /* multiple= */ false);
            }
        });
        channel.basicConsume(Tasks.QUEUE, /* autoAck= */ false, subscription);
        return subscription;
    }
}
