package workshop.deadletter;

import com.rabbitmq.client.BuiltinExchangeType;
import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The lesson's queues. A real shop waits for minutes; these delays are short enough to watch. */
public record Topology(Duration timeToPay, List<Duration> retryDelays) {
    public static final Topology SHOP = new Topology(
            Duration.ofSeconds(3), List.of(Duration.ofMillis(250), Duration.ofMillis(500), Duration.ofSeconds(1)));

    public static final String DEAD_LETTERS = "lesson06.dead-letters";
    public static final String DEADLINES = "lesson06.deadlines";
    public static final String SHIPMENTS = "lesson06.shipments";
    public static final String PARKED = "lesson06.parked";
    public static final int DELIVERY_LIMIT = 3;

    public void declare(Channel channel) throws IOException {
        // Looking at a parked message is a delivery too, so the default limit of 20 would end by dropping it.
        declareQueue(channel, PARKED, Map.of("x-queue-type", "quorum", "x-delivery-limit", -1));

        Map<String, Object> work = deadLetterTo(PARKED);
        work.put("x-delivery-limit", DELIVERY_LIMIT);
        declareQueue(channel, DEADLINES, work);
        declareQueue(channel, SHIPMENTS, work);

        declareDelay(channel, DEADLINES, timeToPay);
        for (Duration delay : retryDelays) {
            declareDelay(channel, SHIPMENTS, delay);
        }
    }

    /** A queue's arguments cannot change, so the delay is part of its name. */
    public static String delayQueue(String target, Duration delay) {
        return target + ".after-" + delay.toMillis() + "ms";
    }

    /** A queue that nobody consumes: each message expires, and so moves on to the target. */
    private static void declareDelay(Channel channel, String target, Duration delay) throws IOException {
        Map<String, Object> arguments = deadLetterTo(target);
        arguments.put("x-message-ttl", delay.toMillis());
        declareQueue(channel, delayQueue(target, delay), arguments);
    }

    /** The arguments of a queue that keeps each dead letter until the target has confirmed it. */
    public static Map<String, Object> deadLetterTo(String target) {
        return new HashMap<>(Map.of(
                "x-queue-type", "quorum",
                "x-dead-letter-exchange", DEAD_LETTERS,
                "x-dead-letter-routing-key", target,
                "x-dead-letter-strategy", "at-least-once",
                "x-overflow", "reject-publish"));
    }

    /** Declares a durable queue, and binds it so that dead letters can reach it by its name. */
    public static void declareQueue(Channel channel, String queue, Map<String, Object> arguments) throws IOException {
        channel.exchangeDeclare(DEAD_LETTERS, BuiltinExchangeType.DIRECT, /* durable= */ true);
        channel.queueDeclare(queue, /* durable= */ true, /* exclusive= */ false, /* autoDelete= */ false, arguments);
        channel.queueBind(queue, DEAD_LETTERS, queue);
    }
}
