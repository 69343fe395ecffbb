package workshop.simple.plain;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import com.rabbitmq.client.Connection;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import org.testcontainers.junit.jupiter.Container;
import org.testcontainers.junit.jupiter.Testcontainers;
import org.testcontainers.rabbitmq.RabbitMQContainer;

/** A test against a real RabbitMQ, which Testcontainers starts in Docker and removes afterwards. */
@Testcontainers(disabledWithoutDocker = true)
class HelloContainerTest {
    @Container
    private static final RabbitMQContainer RABBIT = new RabbitMQContainer("rabbitmq:4.2.5-management");

    @Test
    void aMessageWaitsInTheQueueUntilAConsumerComes() throws Exception {
        try (Connection connection = Rabbit.connect(RABBIT.getAmqpUrl())) {
            Send.send(connection, "order 1: tea");
        }

        // The producer has gone. Only now does the consumer start.
        BlockingQueue<byte[]> received = new LinkedBlockingQueue<>();
        try (Connection connection = Rabbit.connect(RABBIT.getAmqpUrl())) {
            var unused = Receive.receive(connection, received::add);

            assertArrayEquals("order 1: tea".getBytes(UTF_8), received.poll(30, SECONDS));
        }
    }
}
