package workshop.workqueues.exercise;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.util.function.Consumer;
import workshop.common.Subscription;
import workshop.workqueues.Task;
import workshop.workqueues.Tasks;

/**
 * Packs orders. Last night its machine lost power for a minute. The queue is empty, the log shows no error, and
 * customers are asking where their parcels are.
 */
public final class Packer {
    private Packer() {}

    public static Subscription consume(Channel channel, Consumer<Task> work) throws IOException {
        Tasks.declare(channel);
        channel.basicQos(1);
        Subscription subscription = new Subscription(channel, (consumerTag, delivery) -> {
            work.accept(Task.from(delivery));
        });
        // TODO: make the broker keep each task until it is done.
        channel.basicConsume(Tasks.QUEUE, /* autoAck= */ true, subscription);
        return subscription;
    }
}
