package workshop.deadletter.solution;

import com.rabbitmq.client.BuiltinExchangeType;
import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/**
 * The queues of a service that prints invoices. Its workers consume {@link #WORK}, publish a copy to {@link #WAITING} to
 * retry, and reject an invoice when they give up.
 */
public final class Invoices {
    public static final String EXCHANGE = "lesson06.billing";
    public static final String WORK = "lesson06.invoices";
    public static final String WAITING = "lesson06.invoices.waiting";
    public static final String PARKED = "lesson06.invoices.parked";

    private Invoices() {}

    /** Each queue is declared after the one that it dead-letters to, so that no dead letter finds its target missing. */
    public static void declare(Channel channel, Duration delay, int deliveryLimit) throws IOException {
        declareQueue(channel, PARKED, Map.of("x-queue-type", "quorum", "x-delivery-limit", -1));

        Map<String, Object> work = deadLetterTo(PARKED);
        work.put("x-delivery-limit", deliveryLimit);
        declareQueue(channel, WORK, work);

        Map<String, Object> waiting = deadLetterTo(WORK);
        waiting.put("x-message-ttl", delay.toMillis());
        declareQueue(channel, WAITING, waiting);

        channel.exchangeDeclare(EXCHANGE, BuiltinExchangeType.TOPIC, /* durable= */ true);
        channel.queueBind(WORK, EXCHANGE, "invoice.#");
    }

    /** The default exchange, "", routes to the queue that the key names, and to no other. */
    private static Map<String, Object> deadLetterTo(String target) {
        Map<String, Object> arguments = new HashMap<>();
        arguments.put("x-queue-type", "quorum");
        arguments.put("x-dead-letter-exchange", "");
        arguments.put("x-dead-letter-routing-key", target);
        arguments.put("x-dead-letter-strategy", "at-least-once");
        arguments.put("x-overflow", "reject-publish");
        return arguments;
    }

    private static void declareQueue(Channel channel, String name, Map<String, Object> arguments) throws IOException {
        channel.queueDeclare(name, /* durable= */ true, /* exclusive= */ false, /* autoDelete= */ false, arguments);
    }
}
