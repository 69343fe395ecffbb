package workshop.pubsub.solution;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.util.Map;
import java.util.function.Consumer;
import workshop.common.Subscription;
import workshop.pubsub.Orders;
import workshop.pubsub.Subscriber;

/** How each of the shop's services subscribes to orders: through a queue that is named after it. */
public final class Services {
    private Services() {}

    /** Every service gets every order. Instances of one service share its orders between them. */
    public static Subscription subscribe(Channel channel, String service, Consumer<String> handler) throws IOException {
        String queue = "lesson03.services." + service;
        Map<String, Object> arguments = Map.of("x-queue-type", "classic");
        channel.queueDeclare(queue, /* durable= */ true, /* exclusive= */ false, /* autoDelete= */ false, arguments);
        Orders.bind(channel, queue);
        return Subscriber.consume(channel, queue, handler);
    }
}
