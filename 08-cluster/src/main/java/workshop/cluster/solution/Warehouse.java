package workshop.cluster.solution;

import com.rabbitmq.client.Address;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import workshop.cluster.Orders;
import workshop.common.Outage;
import workshop.common.Subscription;
import workshop.common.Text;

/** The warehouse packs the shop's orders. When its node is lost, the client subscribes again on another. */
public final class Warehouse {
    private static final Logger log = LoggerFactory.getLogger(Warehouse.class);
    private static final int MOST_TRIES = 8;

    private Warehouse() {}

    /**
     * Gives each order to {@code pack} until what this returns is closed. After a failover an order may come twice. If
     * {@code pack} throws an IllegalArgumentException, or the body is not UTF-8, the order is parked at once. After
     * any other exception it is tried again for a few seconds, and then parked.
     */
    public static AutoCloseable start(ConnectionFactory factory, List<Address> nodes, Consumer<String> pack)
            throws IOException, TimeoutException {
        factory.setAutomaticRecoveryEnabled(true);
        Connection connection = factory.newConnection(nodes, "lesson08 warehouse");
        try {
            Subscription subscription = subscribe(connection.createChannel(), pack);
            return () -> {
                subscription.close();
                connection.abort(); // unlike close(), this does not throw in the middle of a failover
            };
        } catch (IOException | RuntimeException e) {
            connection.abort();
            throw e;
        }
    }

    private static Subscription subscribe(Channel channel, Consumer<String> pack) throws IOException {
        channel.basicQos(1); // a crash counts as a failed delivery for every order that we hold
        Subscription subscription = new Subscription(channel, Orders.QUEUE, (consumerTag, delivery) -> {
            long tag = delivery.getEnvelope().getDeliveryTag();
            try {
                packWithRetries(Text.of(delivery.getBody()), pack);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new InterruptedIOException("Interrupted between two tries; the order stays in the queue");
            } catch (Exception e) {
                String id = delivery.getProperties().getMessageId();
                log.error("Parking the order with the id {} from {}", id, Orders.QUEUE, e);
                channel.basicReject(tag, /* requeue= */ false);
                return;
            }
            channel.basicAck(tag, /* multiple= */ false);
        });
        channel.basicConsume(Orders.QUEUE, /* autoAck= */ false, subscription);
        return subscription;
    }

    /** Pauses longer after each failure, and throws the last one. */
    private static void packWithRetries(String order, Consumer<String> pack) throws Exception {
        AtomicInteger failures = new AtomicInteger();
        Outage.waitOut(
                () -> {
                    pack.accept(order);
                    return true;
                },
                failure -> !(failure instanceof IllegalArgumentException),
                () -> failures.incrementAndGet() == MOST_TRIES);
    }
}
