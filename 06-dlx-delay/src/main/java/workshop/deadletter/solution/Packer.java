package workshop.deadletter.solution;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.util.function.Consumer;
import workshop.common.Subscription;

/**
 * Packs orders from a classic queue, which has a dead-letter exchange. An order that fails gets a second chance, and is
 * then dead-lettered. A lost connection uses up that chance too; CountingShipper keeps an exact count.
 */
public final class Packer {
    private Packer() {}

    public static Subscription consume(Channel channel, String queue, Consumer<String> pack) throws IOException {
        channel.basicQos(1);
        Subscription subscription = new Subscription(channel, (consumerTag, delivery) -> {
            long tag = delivery.getEnvelope().getDeliveryTag();
            try {
                pack.accept(new String(delivery.getBody(), UTF_8));
            } catch (RuntimeException e) {
                channel.basicReject(tag, /* requeue= */ !delivery.getEnvelope().isRedeliver());
                return;
            }
            channel.basicAck(tag, /* multiple= */ false);
        });
        channel.basicConsume(queue, /* autoAck= */ false, subscription);
        return subscription;
    }
}
