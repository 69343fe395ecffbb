package workshop.cluster.solution;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.util.Map;

/** The payments queue. As a quorum queue it has a copy on each of the three nodes, and outlives any one of them. */
public final class Payments {
    private static final String PARKED = "lesson08.payments.parked";

    private Payments() {}

    /** Declares {@code lesson08.payments}, which must go on working while any one node is down. */
    public static void declare(Channel channel) throws IOException {
        // A quorum queue gives up on a message after 20 failed deliveries. With nowhere to park it, it would drop it.
        declare(channel, PARKED, Map.of("x-queue-type", "quorum", "x-delivery-limit", -1));
        Map<String, Object> arguments = Map.of(
                "x-queue-type", "quorum",
                "x-dead-letter-exchange", "",
                "x-dead-letter-routing-key", PARKED,
                "x-dead-letter-strategy", "at-least-once",
                "x-overflow", "reject-publish");
        declare(channel, "lesson08.payments", arguments);
    }

    private static void declare(Channel channel, String queue, Map<String, Object> arguments) throws IOException {
        channel.queueDeclare(queue, /* durable= */ true, /* exclusive= */ false, /* autoDelete= */ false, arguments);
    }
}
