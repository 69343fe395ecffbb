package workshop.cluster.exercise;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.util.Map;

/**
 * The payments queue, declared as a blog post said to "for high availability". RabbitMQ has never complained. Then one
 * of the three nodes lost its disk, and a day's payments went with it.
 */
public final class Payments {
    private Payments() {}

    /** Declares {@code lesson08.payments}, which must go on working while any one node is down. */
    public static void declare(Channel channel) throws IOException {
        // TODO: make RabbitMQ keep a copy on every node.
        Map<String, Object> arguments = Map.of("x-ha-policy", "all");
        channel.queueDeclare(
                "lesson08.payments", /* durable= */ true, /* exclusive= */ false, /* autoDelete= */ false, arguments);
    }
}
