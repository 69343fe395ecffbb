package workshop.workqueues.solution;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.util.function.Consumer;
import workshop.common.Subscription;
import workshop.workqueues.Task;
import workshop.workqueues.Tasks;

/** Packs orders. The broker keeps each one until it is packed, so a crash loses none. */
public final class Packer {
    private Packer() {}

    public static Subscription consume(Channel channel, Consumer<Task> work) throws IOException {
        Tasks.declare(channel);
        channel.basicQos(1);
        Subscription subscription = new Subscription(channel, (consumerTag, delivery) -> {
            work.accept(Task.from(delivery));
            channel.basicAck(delivery.getEnvelope().getDeliveryTag(), /* multiple= */ false);
        });
        channel.basicConsume(Tasks.QUEUE, /* autoAck= */ false, subscription);
        return subscription;
    }
}
