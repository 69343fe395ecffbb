package workshop.workqueues.solution;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import workshop.common.Subscription;
import workshop.workqueues.Task;
import workshop.workqueues.Tasks;

/** Packs orders. The broker keeps each one until it is packed, so a crash loses none. */
public final class Packer {
    private static final Logger log = LoggerFactory.getLogger(Packer.class);

    private Packer() {}

    public static Subscription consume(Channel channel, Consumer<Task> work) throws IOException {
        Tasks.declare(channel);
        channel.basicQos(1);
        Subscription subscription = new Subscription(channel, Tasks.QUEUE, (consumerTag, delivery) -> {
            long tag = delivery.getEnvelope().getDeliveryTag();
            try {
                work.accept(Task.from(delivery));
            } catch (RuntimeException | StackOverflowError e) {
                log.warn("Task {} from {} failed", delivery.getProperties().getMessageId(), Tasks.QUEUE, e);
                channel.basicReject(tag, /* requeue= */ true); // one bad task must not stop the packer
                return;
            }
            channel.basicAck(tag, /* multiple= */ false);
        });
        channel.basicConsume(Tasks.QUEUE, /* autoAck= */ false, subscription);
        return subscription;
    }
}
