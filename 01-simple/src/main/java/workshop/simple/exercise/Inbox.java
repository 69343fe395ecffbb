package workshop.simple.exercise;

import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import java.io.IOException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeoutException;
import workshop.simple.Consumer;

/** The shop's order inbox. It starts, reports no error, and ends without having seen an order. */
public final class Inbox {
    private Inbox() {}

    /**
     * Handles orders until {@code closingTime} reaches zero, however long that takes, and keeps no processor busy while it
     * waits. Then closes its connection and returns, within 10 seconds.
     */
    public static void run(ConnectionFactory factory, Consumer.Handler handler, CountDownLatch closingTime)
            throws IOException, InterruptedException, TimeoutException {
        try (Connection connection = factory.newConnection()) {
            Consumer.consume(connection.createChannel(), handler);
            // TODO: stay open for as long as the shop is.
        }
    }
}
