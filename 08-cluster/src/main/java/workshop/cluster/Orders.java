package workshop.cluster;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.util.Map;

/** The shop's orders, with a copy on each of three nodes. */
public final class Orders {
    public static final String QUEUE = "lesson08.orders";
    public static final String PARKED = "lesson08.orders.parked";

    private Orders() {}

    public static void declare(Channel channel) throws IOException {
        declare(channel, PARKED, Map.of("x-queue-type", "quorum", "x-delivery-limit", -1));
        // Each lost connection counts toward the delivery limit of 20. Past it an order is parked, not dropped.
        Map<String, Object> arguments = Map.of(
                "x-queue-type", "quorum",
                "x-dead-letter-exchange", "",
                "x-dead-letter-routing-key", PARKED,
                "x-dead-letter-strategy", "at-least-once",
                "x-overflow", "reject-publish");
        declare(channel, QUEUE, arguments);
    }

    private static void declare(Channel channel, String queue, Map<String, Object> arguments) throws IOException {
        channel.queueDeclare(queue, /* durable= */ true, /* exclusive= */ false, /* autoDelete= */ false, arguments);
    }
}
