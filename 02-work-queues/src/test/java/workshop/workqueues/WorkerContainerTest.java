package workshop.workqueues;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import org.testcontainers.junit.jupiter.Container;
import org.testcontainers.junit.jupiter.Testcontainers;
import org.testcontainers.rabbitmq.RabbitMQContainer;

@Testcontainers(disabledWithoutDocker = true)
class WorkerContainerTest {
    @Container
    private static final RabbitMQContainer RABBIT = new RabbitMQContainer("rabbitmq:4.2.5-management");

    @Test
    void theTaskOfACrashedWorkerGoesToAnother() throws Exception {
        ConnectionFactory factory = new ConnectionFactory();
        factory.setUri(RABBIT.getAmqpUrl());
        factory.setAutomaticRecoveryEnabled(false);
        BlockingQueue<Task> begun = new LinkedBlockingQueue<>();
        CompletableFuture<Boolean> testIsOver = new CompletableFuture<>();
        Connection crashing = factory.newConnection();

        try (Connection healthy = factory.newConnection()) {
            new Producer(healthy.createChannel()).send("order 1");
            Worker.consume(crashing.createChannel(), task -> {
                begun.add(task);
                testIsOver.join(); // this worker never gets as far as its ack
            });
            assertEquals(new Task("order 1", /* redelivered= */ false), begun.poll(30, SECONDS));

            crashing.abort();

            Worker.consume(healthy.createChannel(), begun::add);
            assertEquals(new Task("order 1", /* redelivered= */ true), begun.poll(30, SECONDS));
        } finally {
            testIsOver.complete(true);
        }
    }
}
