package workshop.deadletter.solution;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import workshop.common.Subscription;
import workshop.common.Text;

/**
 * Packs orders from a classic queue, which has a dead-letter exchange. An order that fails gets a second chance, and is
 * then dead-lettered. A lost connection uses up that chance too; CountingShipper keeps an exact count.
 */
public final class Packer {
    private static final Logger log = LoggerFactory.getLogger(Packer.class);

    private Packer() {}

    public static Subscription consume(Channel channel, String queue, Consumer<String> pack) throws IOException {
        channel.basicQos(1);
        Subscription subscription = new Subscription(channel, queue, (consumerTag, delivery) -> {
            long tag = delivery.getEnvelope().getDeliveryTag();
            try {
                pack.accept(Text.of(delivery.getBody()));
            } catch (RuntimeException e) {
                boolean again = !delivery.getEnvelope().isRedeliver();
                String id = delivery.getProperties().getMessageId();
                log.warn("Could not pack {} from {}; {}", id, queue, again ? "trying again" : "dead-lettering it", e);
                channel.basicReject(tag, /* requeue= */ again);
                return;
            }
            channel.basicAck(tag, /* multiple= */ false);
        });
        channel.basicConsume(queue, /* autoAck= */ false, subscription);
        return subscription;
    }
}
