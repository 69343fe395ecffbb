package workshop.cluster.solution;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Address;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.ShutdownSignalException;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import workshop.cluster.Orders;
import workshop.common.Problem;

/** Sends orders ten at a time. When its node dies it moves to another, and resends the batch that had no confirm. */
public final class BatchSender {
    private BatchSender() {}

    /** Returns once the queue has every order, and throws if that cannot be done. An order's text is its id. */
    public static void send(ConnectionFactory factory, List<Address> nodes, List<String> orders)
            throws InterruptedException {
        int next = 0;
        for (int attempt = 1; next < orders.size(); attempt++) {
            try (Connection connection = factory.newConnection(nodes)) {
                Channel channel = connection.createChannel();
                AtomicBoolean returned = new AtomicBoolean();
                channel.addReturnListener(message -> returned.set(true));
                channel.confirmSelect();
                while (next < orders.size()) {
                    List<String> batch = orders.subList(next, Math.min(next + 10, orders.size()));
                    for (String order : batch) {
                        var properties = new AMQP.BasicProperties.Builder()
                                .deliveryMode(2)
                                .messageId(order)
                                .build();
                        channel.basicPublish(
                                "", Orders.QUEUE, /* mandatory= */ true, properties, order.getBytes(UTF_8));
                    }
                    channel.waitForConfirmsOrDie(10_000);
                    if (returned.get()) {
                        throw new Problem("The queue " + Orders.QUEUE + " is gone.", "declare it, and send again");
                    }
                    next += batch.size();
                }
            } catch (IOException | TimeoutException | ShutdownSignalException e) {
                if (attempt == 6) {
                    throw new Problem("Gave up after 6 attempts.", "check the cluster, and send again", e);
                }
                Thread.sleep(10L << attempt);
            }
        }
    }
}
