package workshop.workqueues.solution;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import workshop.common.Subscription;
import workshop.workqueues.Task;
import workshop.workqueues.Tasks;

/** A worker that tries a failed task again, unless the task itself is what is wrong. */
public final class Labeller {
    private static final Logger log = LoggerFactory.getLogger(Labeller.class);

    private Labeller() {}

    /** An {@link IllegalArgumentException} sends the task straight to {@link Tasks#FAILED}. */
    public static Subscription consume(Channel channel, int prefetch, Consumer<Task> work) throws IOException {
        if (prefetch < 1) {
            throw new IllegalArgumentException("The prefetch must be at least 1: to RabbitMQ, 0 means no limit.");
        }
        Tasks.declare(channel);
        channel.basicQos(prefetch);
        Subscription subscription = new Subscription(channel, Tasks.QUEUE, (consumerTag, delivery) -> {
            long tag = delivery.getEnvelope().getDeliveryTag();
            try {
                work.accept(Task.from(delivery));
            } catch (RuntimeException | StackOverflowError e) {
                log.warn("Task {} from {} failed", delivery.getProperties().getMessageId(), Tasks.QUEUE, e);
                boolean worthAnotherTry = !(e instanceof IllegalArgumentException);
                channel.basicReject(tag, /* requeue= */ worthAnotherTry);
                return;
            }
            channel.basicAck(tag, /* multiple= */ false);
        });
        channel.basicConsume(Tasks.QUEUE, /* autoAck= */ false, subscription);
        return subscription;
    }
}
