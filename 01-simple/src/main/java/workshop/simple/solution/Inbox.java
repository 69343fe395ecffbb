package workshop.simple.solution;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import java.io.IOException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeoutException;
import workshop.common.Subscription;
import workshop.simple.Consumer;

/** The shop's order inbox. Consuming happens in the background, so this thread holds the connection open. */
public final class Inbox {
    private Inbox() {}

    /** Handles orders until {@code closingTime} reaches zero. Throws if the deliveries stop before then. */
    public static void run(ConnectionFactory factory, Consumer.Handler handler, CountDownLatch closingTime)
            throws IOException, InterruptedException, TimeoutException {
        try (Connection connection = factory.newConnection();
                Subscription subscription = Consumer.consume(connection.createChannel(), handler)) {
            while (!closingTime.await(1, SECONDS)) {
                if (subscription.ended().isDone()) {
                    subscription.ended().join(); // throws the cause, such as a deleted queue
                    throw new IOException("The inbox's channel was closed before closing time.");
                }
            }
        }
    }
}
