package workshop.deadletter.solution;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import workshop.deadletter.Topology;

/**
 * Orders wait here for their payment, then move on to be cancelled. A full queue refuses new orders, so the checkout
 * finds out and no waiting order is pushed out early.
 */
public final class GracePeriod {
    public static final String WAITING = "lesson06.grace.waiting";
    public static final String OVER = "lesson06.grace.over";

    private GracePeriod() {}

    /** About {@code capacity} orders can wait at once. The checkout can cope with a publish that is refused. */
    public static void declare(Channel channel, Duration delay, int capacity) throws IOException {
        // Name the type: if the broker's default is quorum, the queue would drop an order after 20 failed deliveries.
        Topology.declareQueue(channel, OVER, Map.of("x-queue-type", "classic"));

        Map<String, Object> arguments = new HashMap<>();
        arguments.put("x-queue-type", "quorum");
        arguments.put("x-dead-letter-exchange", Topology.DEAD_LETTERS);
        arguments.put("x-dead-letter-routing-key", OVER);
        arguments.put("x-dead-letter-strategy", "at-least-once");
        arguments.put("x-message-ttl", delay.toMillis());
        arguments.put("x-max-length", capacity);
        arguments.put("x-overflow", "reject-publish");
        Topology.declareQueue(channel, WAITING, arguments);
    }
}
