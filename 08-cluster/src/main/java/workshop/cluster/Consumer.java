package workshop.cluster;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.Delivery;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import workshop.common.Outage;
import workshop.common.Program;
import workshop.common.Subscription;
import workshop.common.Text;

/** Prints each order until Ctrl-C, and moves to another node when its own is lost. */
public final class Consumer {
    private static final Logger log = LoggerFactory.getLogger(Consumer.class);
    private static final Duration RETRY_TIME = Duration.ofSeconds(5);

    /** What to do with an order. After a failover it may see one again, so it should be idempotent. */
    public interface Handler {
        /** An IllegalArgumentException parks the order at once. Any other is retried for five seconds first. */
        void handle(String order);
    }

    private Consumer() {}

    public static void main(String[] args) {
        Program.run(broker -> {
            try (Connection connection = broker.connectConsumer("lesson08 consumer")) {
                Subscription subscription = consume(connection, order -> System.out.println("Received: " + order));
                System.out.println("Waiting for orders on port " + connection.getPort() + ". Ctrl-C stops.");
                Program.awaitCtrlC(subscription);
            }
        });
    }

    /** A connection with automatic recovery repeats these steps on the next node. */
    public static Subscription consume(Connection connection, Handler handler) throws IOException {
        Channel channel = connection.createChannel();
        Orders.declare(channel);
        // A crash counts as a failed delivery for every order that the consumer holds. If it held 100, one order that
        // crashes it again and again would get the other 99 parked too.
        channel.basicQos(1);
        Subscription subscription = new Subscription(channel, Orders.QUEUE, (consumerTag, delivery) -> {
            long tag = delivery.getEnvelope().getDeliveryTag();
            if (tryToHandle(delivery, handler)) {
                channel.basicAck(tag, /* multiple= */ false);
            } else {
                channel.basicReject(tag, /* requeue= */ false); // the broker parks it, byte for byte
            }
        });
        channel.basicConsume(Orders.QUEUE, /* autoAck= */ false, subscription);
        return subscription;
    }

    private static boolean tryToHandle(Delivery delivery, Handler handler) throws InterruptedIOException {
        long start = System.nanoTime();
        try {
            String order = Text.of(delivery.getBody());
            return Outage.waitOut(
                    () -> {
                        handler.handle(order);
                        return true;
                    },
                    failure -> !(failure instanceof IllegalArgumentException),
                    () -> System.nanoTime() - start > RETRY_TIME.toNanos());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("Interrupted between two tries; the order stays in the queue");
        } catch (Exception e) {
            String id = delivery.getProperties().getMessageId();
            log.error("Parking the order with the id {} from {} in {}", id, Orders.QUEUE, Orders.PARKED, e);
            return false;
        }
    }
}
