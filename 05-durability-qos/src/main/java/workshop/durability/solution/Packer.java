package workshop.durability.solution;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.util.function.Consumer;
import workshop.common.Subscription;
import workshop.common.Text;

/** Packs orders, one at a time. The backlog stays in the queue, for whichever packer is free. */
public final class Packer {
    private Packer() {}

    /** Starts packing. A packer should hold only a few orders at a time, ten at most. */
    public static Subscription start(Channel channel, String queue, Consumer<String> pack) throws IOException {
        Subscription subscription = new Subscription(channel, queue, (consumerTag, delivery) -> {
            pack.accept(Text.show(delivery.getBody()));
            channel.basicAck(delivery.getEnvelope().getDeliveryTag(), /* multiple= */ false);
        });
        channel.basicQos(1); // applies to consumers that start after it
        channel.basicConsume(queue, /* autoAck= */ false, subscription);
        return subscription;
    }
}
