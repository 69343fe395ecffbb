package workshop.routing;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.GetResponse;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.testcontainers.junit.jupiter.Container;
import org.testcontainers.junit.jupiter.Testcontainers;
import org.testcontainers.rabbitmq.RabbitMQContainer;

/** A test against a real RabbitMQ, which Testcontainers starts in Docker and removes afterwards. */
@Testcontainers(disabledWithoutDocker = true)
class RoutingContainerTest {
    @Container
    private static final RabbitMQContainer RABBIT = new RabbitMQContainer("rabbitmq:4.2.5-management");

    @Test
    void eachQueueGetsWhatItAskedForAndNothingVanishes() throws Exception {
        ConnectionFactory factory = new ConnectionFactory();
        factory.setUri(RABBIT.getAmqpUrl());

        try (Connection connection = factory.newConnection()) {
            Channel channel = connection.createChannel();
            Shop.declare(channel);
            Sender sender = new Sender(channel);

            for (String key : List.of("payment.taken.eu", "order.placed.eu", "order.placed.us")) {
                assertTrue(sender.send(Shop.EVENTS, key, Map.of(), "tea"));
            }
            assertFalse(sender.send(Shop.PARCELS, "drone", Map.of(), "tea")); // it comes back

            assertEquals(List.of("payment.taken.eu"), takeKeys(channel, Shop.BILLING));
            assertEquals(List.of("payment.taken.eu", "order.placed.eu"), takeKeys(channel, Shop.EUROPE));
            assertEquals(List.of("order.placed.us"), takeKeys(channel, Shop.UNROUTED));
        }
    }

    /** Empties a queue, and returns the routing keys of its messages. */
    private static List<String> takeKeys(Channel channel, String queue) throws IOException {
        List<String> keys = new ArrayList<>();
        GetResponse message;
        while ((message = channel.basicGet(queue, /* autoAck= */ true)) != null) {
            keys.add(message.getEnvelope().getRoutingKey());
        }
        return keys;
    }
}
