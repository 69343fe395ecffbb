package workshop.pubsub.solution;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.util.Map;
import java.util.function.Consumer;
import workshop.common.Subscription;
import workshop.pubsub.Orders;
import workshop.pubsub.Subscriber;

/** Awards points for each order. Its queue stays and fills while it is down, and it comes back to the same queue. */
public final class Loyalty {
    private Loyalty() {}

    /** Called each time the service starts. Every order since its very first start must reach the handler. */
    public static Subscription subscribe(Channel channel, Consumer<String> handler) throws IOException {
        String queue = "lesson03.loyalty";
        Map<String, Object> arguments = Map.of("x-queue-type", "classic");
        channel.queueDeclare(queue, /* durable= */ true, /* exclusive= */ false, /* autoDelete= */ false, arguments);
        Orders.bind(channel, queue);
        return Subscriber.consume(channel, queue, handler);
    }
}
