package workshop.deadletter.exercise;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import workshop.deadletter.Topology;

/**
 * Orders wait here for their payment, then move on to be cancelled. The queue has a limit, to protect the broker. On
 * the day of the sale, customers saw their orders cancelled a moment after placing them.
 */
public final class GracePeriod {
    public static final String WAITING = "lesson06.grace.waiting";
    public static final String OVER = "lesson06.grace.over";

    private GracePeriod() {}

    /**
     * About {@code capacity} orders can wait at once. The checkout can cope with a publish that is refused. Keep the
     * at-least-once dead-lettering. This runs at each start, and throws if a queue exists with other arguments.
     */
    public static void declare(Channel channel, Duration delay, int capacity) throws IOException {
        Topology.declareQueue(channel, OVER, Map.of());

        Map<String, Object> arguments = new HashMap<>();
        arguments.put("x-queue-type", "quorum");
        arguments.put("x-dead-letter-exchange", Topology.DEAD_LETTERS);
        arguments.put("x-dead-letter-routing-key", OVER);
        arguments.put("x-dead-letter-strategy", "at-least-once");
        arguments.put("x-message-ttl", delay.toMillis());
        // TODO: keep the limit, but let no order leave before its time.
        arguments.put("x-max-length", capacity);
        Topology.declareQueue(channel, WAITING, arguments);
    }
}
