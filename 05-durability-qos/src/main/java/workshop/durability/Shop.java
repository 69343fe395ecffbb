package workshop.durability;

import com.rabbitmq.client.BuiltinExchangeType;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import workshop.common.Broker;

/** The exchange and the queues. Every main declares them, so any may start first. */
public final class Shop {
    public static final String EXCHANGE = "lesson05.shop";
    public static final String ORDERS = "lesson05.orders";
    /** Where the broker moves an order that a consumer rejects, or that has come back too often. */
    public static final String PARKED = "lesson05.orders.parked";

    /** By default a quorum queue drops a message that has come back 20 times. -1 means no limit. */
    public static final Map<String, Object> QUORUM = Map.of("x-queue-type", "quorum", "x-delivery-limit", -1);

    private Shop() {}

    /** Declares everything over a connection of its own, which it closes again. */
    public static void declare(Broker broker) throws IOException {
        try (Connection connection = broker.connectPublisher("lesson05 declarer")) {
            declare(connection.createChannel());
        }
    }

    public static void declare(Channel channel) throws IOException {
        channel.queueDeclare(PARKED, /* durable= */ true, /* exclusive= */ false, /* autoDelete= */ false, QUORUM);

        // A policy can set a delivery limit in spite of the -1. The order is then parked, and not dropped.
        Map<String, Object> arguments = new HashMap<>(QUORUM);
        arguments.put("x-dead-letter-exchange", "");
        arguments.put("x-dead-letter-routing-key", PARKED);
        arguments.put("x-dead-letter-strategy", "at-least-once"); // keep it until the parking queue has it
        arguments.put("x-overflow", "reject-publish"); // at-least-once needs this
        declareBound(channel, ORDERS, arguments);
    }

    /** Declares the exchange, and a queue whose routing key is its name. */
    public static void declareBound(Channel channel, String queue, Map<String, Object> arguments) throws IOException {
        channel.exchangeDeclare(EXCHANGE, BuiltinExchangeType.DIRECT, /* durable= */ true);
        channel.queueDeclare(queue, /* durable= */ true, /* exclusive= */ false, /* autoDelete= */ false, arguments);
        channel.queueBind(queue, EXCHANGE, /* routingKey= */ queue);
    }
}
