package workshop.pubsub.exercise;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.util.Map;
import java.util.function.Consumer;
import workshop.common.Subscription;
import workshop.pubsub.Orders;
import workshop.pubsub.Subscriber;

/**
 * How each of the shop's services subscribes to orders. Email worked well alone. Since invoices went live, some
 * customers get an email, the others get an invoice, and nobody gets both.
 */
public final class Services {
    private Services() {}

    /** Every service gets every order. Instances of one service share its orders between them. */
    public static Subscription subscribe(Channel channel, String service, Consumer<String> handler) throws IOException {
        // TODO: stop the services taking orders away from each other.
        String queue = "lesson03.services";
        channel.queueDeclare(queue, /* durable= */ true, /* exclusive= */ false, /* autoDelete= */ false, Map.of());
        Orders.bind(channel, queue);
        return Subscriber.consume(channel, queue, handler);
    }
}
