package workshop.cluster.solution;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.util.Map;

/** The payments queue. As a quorum queue it has a copy on each of the three nodes, and outlives any one of them. */
public final class Payments {
    private Payments() {}

    /** Declares {@code lesson08.payments}, which must go on working while any one node is down. */
    public static void declare(Channel channel) throws IOException {
        Map<String, Object> arguments = Map.of("x-queue-type", "quorum");
        channel.queueDeclare(
                "lesson08.payments", /* durable= */ true, /* exclusive= */ false, /* autoDelete= */ false, arguments);
    }
}
