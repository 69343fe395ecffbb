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

    private final Channel channel;
    private final Consumer<Task> work;
    private final Subscription subscription;

    private PackingLine(Channel channel, Executor pool, Consumer<Task> work) {
        this.channel = channel;
        this.work = work;
        subscription =
                new Subscription(channel, Tasks.QUEUE, (consumerTag, delivery) -> pool.execute(() -> run(delivery)));
    }

    /** To stop: close the subscription, let the pool finish, then close the channel. */
    public static Subscription consume(Channel channel, Executor pool, Consumer<Task> work) throws IOException {
        Tasks.declare(channel);
        channel.basicQos(4);
        Subscription subscription = new PackingLine(channel, pool, work).subscription;
        channel.basicConsume(Tasks.QUEUE, /* autoAck= */ false, subscription);
        return subscription;
    }

    private void run(Delivery delivery) {
        if (!subscription.holds(delivery.getEnvelope().getDeliveryTag())) {
            return; // the connection was lost while this task waited for a thread, and the broker has it again
        }
        try {
            packAndAnswer(delivery);
        } catch (IOException | ShutdownSignalException e) {
            log.warn("The channel closed, so this task will be delivered again");
        }
    }

    private void packAndAnswer(Delivery delivery) throws IOException {
        long tag = delivery.getEnvelope().getDeliveryTag();
        try {
            work.accept(Task.from(delivery));
        } catch (RuntimeException | Error e) { // whatever escapes into the pool leaves the task unacked for ever
            log.warn("Task {} from {} failed", delivery.getProperties().getMessageId(), Tasks.QUEUE, e);
            channel.basicReject(tag, /* requeue= */ true);
            return;
        }
        channel.basicAck(tag, /* multiple= */ false);
    }
}
