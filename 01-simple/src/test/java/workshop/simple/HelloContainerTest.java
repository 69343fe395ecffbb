package workshop.simple;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import org.testcontainers.junit.jupiter.Container;
import org.testcontainers.junit.jupiter.Testcontainers;
import org.testcontainers.rabbitmq.RabbitMQContainer;
import workshop.common.Subscription;

/** A test against a real RabbitMQ, which Testcontainers starts in Docker and removes afterwards. */
@Testcontainers(disabledWithoutDocker = true)
class HelloContainerTest {
    @Container
    private static final RabbitMQContainer RABBIT = new RabbitMQContainer("rabbitmq:4.2.5-management");

    @Test
    void aMessageWaitsInTheQueueUntilAConsumerComes() throws Exception {
        ConnectionFactory factory = new ConnectionFactory();
        factory.setUri(RABBIT.getAmqpUrl()); // Docker picks a free port for each run

        try (Connection connection = factory.newConnection()) {
            new Producer(connection.createChannel()).send("order 1: tea");
        }

        // The producer has gone. Only now does the consumer start.
        BlockingQueue<String> received = new LinkedBlockingQueue<>();
        try (Connection connection = factory.newConnection();
                Subscription subscription = Consumer.consume(connection.createChannel(), received::add)) {
            // The message arrives on another thread, so wait for it, with a limit.
            assertEquals("order 1: tea", received.poll(30, SECONDS));
        }
    }
}
