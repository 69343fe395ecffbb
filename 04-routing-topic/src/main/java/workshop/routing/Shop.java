package workshop.routing;

import com.rabbitmq.client.BuiltinExchangeType;
import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The shop's exchanges, its queues and the bindings between them. Producers and consumers both declare it all. */
public final class Shop {
    public static final String PARCELS = "lesson04.parcels";
    public static final String EVENTS = "lesson04.events";
    public static final String INVOICES = "lesson04.invoices";

    public static final String EXPRESS = "lesson04.express";
    public static final String BILLING = "lesson04.billing";
    public static final String EUROPE = "lesson04.europe";
    public static final String VAT = "lesson04.vat";
    public static final String REVIEW = "lesson04.review";
    /** Both the alternate exchange and its queue. */
    public static final String UNROUTED = "lesson04.unrouted";

    public static final List<String> QUEUES = List.of(EXPRESS, BILLING, EUROPE, VAT, REVIEW, UNROUTED);

    private static final Map<String, Object> CLASSIC = Map.of("x-queue-type", "classic");

    private Shop() {}

    public static void declare(Channel channel) throws IOException {
        for (String queue : QUEUES) {
            declareQueue(channel, queue, Map.of());
        }

        channel.exchangeDeclare(PARCELS, BuiltinExchangeType.DIRECT, /* durable= */ true);
        channel.queueBind(EXPRESS, PARCELS, "express");

        channel.exchangeDeclare(UNROUTED, BuiltinExchangeType.FANOUT, /* durable= */ true);
        channel.queueBind(UNROUTED, UNROUTED, "");
        Map<String, Object> fallback = Map.of("alternate-exchange", UNROUTED);
        channel.exchangeDeclare(
                EVENTS, BuiltinExchangeType.TOPIC, /* durable= */ true, /* autoDelete= */ false, fallback);
        channel.queueBind(BILLING, EVENTS, "payment.#");
        channel.queueBind(EUROPE, EVENTS, "*.*.eu");

        channel.exchangeDeclare(INVOICES, BuiltinExchangeType.HEADERS, /* durable= */ true);
        channel.queueBind(VAT, INVOICES, "", Map.of("x-match", "all", "region", "eu", "customer", "business"));
        channel.queueBind(REVIEW, INVOICES, "", Map.of("x-match", "any", "amount", "large", "customer", "new"));
    }

    /**
     * A durable queue, which is classic unless the arguments name another type. Left to the broker's default it could be
     * a quorum queue, which drops a message after 20 failed deliveries.
     */
    public static void declareQueue(Channel channel, String queue, @Nullable Map<String, Object> arguments)
            throws IOException {
        Map<String, Object> typed = new HashMap<>(CLASSIC);
        if (arguments != null) { // the client takes null for "none", so this does too
            typed.putAll(arguments);
        }
        channel.queueDeclare(queue, /* durable= */ true, /* exclusive= */ false, /* autoDelete= */ false, typed);
    }

    /** A queue with a name of its own, which the broker deletes when the connection ends. */
    static String temporaryQueue(Channel channel, String prefix) throws IOException {
        String queue = prefix + UUID.randomUUID();
        channel.queueDeclare(queue, /* durable= */ false, /* exclusive= */ true, /* autoDelete= */ false, CLASSIC);
        return queue;
    }
}
