package workshop.pubsub;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import org.testcontainers.junit.jupiter.Container;
import org.testcontainers.junit.jupiter.Testcontainers;
import org.testcontainers.rabbitmq.RabbitMQContainer;

/** A test against a real RabbitMQ, which Testcontainers starts in Docker and removes afterwards. */
@Testcontainers(disabledWithoutDocker = true)
class FanoutContainerTest {
    @Container
    private static final RabbitMQContainer RABBIT = new RabbitMQContainer("rabbitmq:4.2.5-management");

    @Test
    void everyServiceGetsTheOrderEvenOneThatWasDown() throws Exception {
        ConnectionFactory factory = new ConnectionFactory();
        factory.setUri(RABBIT.getAmqpUrl());
        BlockingQueue<String> email = new LinkedBlockingQueue<>();
        BlockingQueue<String> invoices = new LinkedBlockingQueue<>();

        try (Connection publishing = factory.newConnection();
                Connection consuming = factory.newConnection()) {
            Subscriber.subscribe(consuming.createChannel(), "email", email::add);
            Subscriber.subscribe(consuming.createChannel(), "invoices", invoices::add)
                    .close(); // it goes down

            assertTrue(new Producer(publishing.createChannel()).announce("order 1"));
            assertEquals("order 1", email.poll(30, SECONDS));

            Subscriber.subscribe(consuming.createChannel(), "invoices", invoices::add); // it comes back
            assertEquals("order 1", invoices.poll(30, SECONDS));
        }
    }
}
