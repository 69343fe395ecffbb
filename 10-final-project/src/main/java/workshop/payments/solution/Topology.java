package workshop.payments.solution;

import com.rabbitmq.client.BuiltinExchangeType;
import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The service's queues and its exchange. Each queue has a copy on three nodes, where there are three. */
final class Topology {
    static final String ORDERS = "lesson10.orders";
    static final String PARKED = "lesson10.parked";
    static final String RECEIPTS = "lesson10.receipts";

    /** Short, for the checks. To outlast a real provider's outage, go on to minutes. */
    static final List<Integer> RETRY_MILLIS = List.of(100, 200, 400);

    private Topology() {}

    static void declare(Channel channel) throws IOException {
        channel.exchangeDeclare(RECEIPTS, BuiltinExchangeType.FANOUT, /* durable= */ true);
        // Looking at a parked order is a delivery too, so the default limit of 20 would end by dropping it.
        declareQueue(channel, PARKED, new HashMap<>(Map.of("x-delivery-limit", -1)));
        // If an order crashes the service each time, RabbitMQ parks it at that limit.
        declareQueue(channel, ORDERS, deadLetterTo(PARKED));
        for (int millis : RETRY_MILLIS) {
            Map<String, Object> arguments = deadLetterTo(ORDERS);
            arguments.put("x-message-ttl", millis);
            declareQueue(channel, delayQueue(millis), arguments);
        }
    }

    /** Nobody consumes it: each order expires, and so returns to the others. */
    static String delayQueue(int millis) {
        return ORDERS + ".after-" + millis + "ms";
    }

    private static Map<String, Object> deadLetterTo(String queue) {
        return new HashMap<>(Map.of(
                "x-dead-letter-exchange", "",
                "x-dead-letter-routing-key", queue,
                "x-dead-letter-strategy", "at-least-once",
                "x-overflow", "reject-publish"));
    }

    private static void declareQueue(Channel channel, String queue, Map<String, Object> arguments) throws IOException {
        arguments.put("x-queue-type", "quorum");
        channel.queueDeclare(queue, /* durable= */ true, /* exclusive= */ false, /* autoDelete= */ false, arguments);
    }
}
