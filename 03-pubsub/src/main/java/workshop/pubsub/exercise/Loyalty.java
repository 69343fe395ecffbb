package workshop.pubsub.exercise;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import workshop.common.Subscription;
import workshop.pubsub.Orders;
import workshop.pubsub.Subscriber;

/**
 * Awards points for each order. It began as a copy of the dashboard. After every deployment a few customers complain
 * that their order earned them nothing.
 */
public final class Loyalty {
    private Loyalty() {}

    /** Called each time the service starts. Every order since its very first start must reach the handler. */
    public static Subscription subscribe(Channel channel, Consumer<String> handler) throws IOException {
        // TODO: have orders wait while the service is down.
        String queue = "lesson03.loyalty." + UUID.randomUUID();
        channel.queueDeclare(queue, /* durable= */ false, /* exclusive= */ true, /* autoDelete= */ false, Map.of());
        Orders.bind(channel, queue);
        return Subscriber.consume(channel, queue, handler);
    }
}
