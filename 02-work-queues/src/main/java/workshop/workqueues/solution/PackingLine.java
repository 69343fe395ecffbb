package workshop.workqueues.solution;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Delivery;
import com.rabbitmq.client.ShutdownSignalException;
import java.io.IOException;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import workshop.common.Subscription;
import workshop.workqueues.Task;
import workshop.workqueues.Tasks;

/** Packs four orders at once on a thread pool. Each thread acknowledges its own order and no other. */
public final class PackingLine {
    private static final Logger log = LoggerFactory.getLogger(PackingLine.class);

    private PackingLine() {}

    /** To stop: close the subscription, let the pool finish, then close the channel. */
    public static Subscription consume(Channel channel, Executor pool, Consumer<Task> work) throws IOException {
        Tasks.declare(channel);
        channel.basicQos(4);
        Subscription subscription = new Subscription(
                channel,
                (consumerTag, delivery) -> pool.execute(() -> {
                    try {
                        handle(channel, delivery, work);
                    } catch (IOException | ShutdownSignalException e) {
                        log.warn("The channel closed, so this task will be delivered again");
                    }
                }));
        channel.basicConsume(Tasks.QUEUE, /* autoAck= */ false, subscription);
        return subscription;
    }

    private static void handle(Channel channel, Delivery delivery, Consumer<Task> work) throws IOException {
        long tag = delivery.getEnvelope().getDeliveryTag();
        try {
            work.accept(Task.from(delivery));
        } catch (RuntimeException e) {
            log.warn("Task failed: {}", e.toString());
            channel.basicReject(tag, /* requeue= */ true);
            return;
        }
        channel.basicAck(tag, /* multiple= */ false);
    }
}
