package workshop.durability.exercise;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.util.function.Consumer;
import workshop.common.Subscription;

/** Packs orders. A backlog built up, so the shop started a second packer. It has had nothing to do since. */
public final class Packer {
    private Packer() {}

    /** Starts packing. A packer should hold only a few orders at a time, ten at most. */
    public static Subscription start(Channel channel, String queue, Consumer<String> pack) throws IOException {
        Subscription subscription = new Subscription(channel, (consumerTag, delivery) -> {
            pack.accept(new String(delivery.getBody(), UTF_8));
            channel.basicAck(delivery.getEnvelope().getDeliveryTag(), /* multiple= */ false);
        });
        // TODO: leave the backlog in the queue, for whichever packer is free.
        channel.basicConsume(queue, /* autoAck= */ false, subscription);
        channel.basicQos(1);
        return subscription;
    }
}
