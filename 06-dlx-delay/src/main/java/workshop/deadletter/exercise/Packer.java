package workshop.deadletter.exercise;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.util.function.Consumer;
import workshop.common.Subscription;

/**
 * Packs orders from a classic queue, which has a dead-letter exchange. Packing sometimes fails once and then works, so
 * a failure is handed back. Since an order came in that can never be packed, one core is busy and nothing is packed.
 */
public final class Packer {
    private Packer() {}

    /** You may pause between tries. Give up on an order within 10 seconds, and within 100 tries. */
    public static Subscription consume(Channel channel, String queue, Consumer<String> pack) throws IOException {
        channel.basicQos(1);
        Subscription subscription = new Subscription(channel, (consumerTag, delivery) -> {
            long tag = delivery.getEnvelope().getDeliveryTag();
            try {
                pack.accept(new String(delivery.getBody(), UTF_8));
            } catch (RuntimeException e) {
                // TODO: still try again, but not for ever, and lose nothing.
                channel.basicReject(tag, /* requeue= */ true);
                return;
            }
            channel.basicAck(tag, /* multiple= */ false);
        });
        channel.basicConsume(queue, /* autoAck= */ false, subscription);
        return subscription;
    }
}
