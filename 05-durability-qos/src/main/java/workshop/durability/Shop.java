package workshop.durability;

import com.rabbitmq.client.BuiltinExchangeType;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import java.io.IOException;
import java.util.Map;
import workshop.common.Broker;

/** The exchange and the queue. Every main declares them, so any may start first. */
public final class Shop {
    public static final String EXCHANGE = "lesson05.shop";
    public static final String ORDERS = "lesson05.orders";

    private Shop() {}

    /** Declares a queue whose routing key is its name, over a connection that it closes again. */
    static void declare(Broker broker, String queue) throws IOException {
        try (Connection connection = broker.connectPublisher("lesson05 declarer")) {
            Channel channel = connection.createChannel();
            // By default a quorum queue drops a message that keeps coming back. Lesson 06 gives it somewhere to go.
            Map<String, Object> arguments = Map.of("x-queue-type", "quorum", "x-delivery-limit", -1);
            channel.exchangeDeclare(EXCHANGE, BuiltinExchangeType.DIRECT, /* durable= */ true);
            channel.queueDeclare(
                    queue, /* durable= */ true, /* exclusive= */ false, /* autoDelete= */ false, arguments);
            channel.queueBind(queue, EXCHANGE, /* routingKey= */ queue);
        }
    }
}
