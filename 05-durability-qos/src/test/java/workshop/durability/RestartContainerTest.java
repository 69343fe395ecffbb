package workshop.durability;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.GetResponse;
import org.junit.jupiter.api.Test;
import org.testcontainers.junit.jupiter.Container;
import org.testcontainers.junit.jupiter.Testcontainers;
import org.testcontainers.rabbitmq.RabbitMQContainer;
import workshop.common.Outcome;
import workshop.durability.publishing.ConfirmWindow;

/** Restarts a real RabbitMQ in Docker, and looks at what is left. */
@Testcontainers(disabledWithoutDocker = true)
class RestartContainerTest {
    @Container
    private static final RabbitMQContainer RABBIT = new RabbitMQContainer("rabbitmq:4.2.5-management");

    @Test
    void aConfirmedOrderSurvivesARestartOfTheBroker() throws Exception {
        ConnectionFactory factory = new ConnectionFactory();
        factory.setUri(RABBIT.getAmqpUrl());
        factory.setAutomaticRecoveryEnabled(false);
        Order order = Order.of("green tea");

        try (Connection connection = factory.newConnection()) {
            Channel channel = connection.createChannel();
            Shop.declare(channel);
            ConfirmWindow window = new ConfirmWindow(channel, 100);
            Outcome outcome = window.publish(Shop.EXCHANGE, Shop.ORDERS, order.id(), order.body())
                    .join();
            assertEquals(Outcome.Status.CONFIRMED, outcome.status());
        }

        // Restart RabbitMQ inside the container. A restart of the container itself would change its port.
        assertEquals(0, RABBIT.execInContainer("rabbitmqctl", "stop_app").getExitCode());
        assertEquals(0, RABBIT.execInContainer("rabbitmqctl", "start_app").getExitCode());

        try (Connection connection = factory.newConnection()) {
            GetResponse message = connection.createChannel().basicGet(Shop.ORDERS, /* autoAck= */ true);
            assertNotNull(message, "the order was lost");
            assertEquals(order, Order.received(message.getProps().getMessageId(), message.getBody()));
        }
    }
}
