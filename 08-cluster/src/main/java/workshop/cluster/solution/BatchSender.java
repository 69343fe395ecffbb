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
    /** The pauses between that many attempts add up to ten seconds, which leaves a queue time to elect a leader. */
    private static final int MOST_FAILURES_IN_A_ROW = 10;

    private BatchSender() {}

    /** Returns once the queue has every order, and throws if that cannot be done. An order's text is its id. */
    public static void send(ConnectionFactory factory, List<Address> nodes, List<String> orders)
            throws InterruptedException {
        ConnectionFactory withoutRecovery = factory.clone();
        withoutRecovery.setAutomaticRecoveryEnabled(false); // a recovered channel forgets what was not confirmed
        int next = 0;
        int batchSize = 10;
        int failures = 0;
        while (next < orders.size()) {
            Connection connection = null;
            try {
                connection = withoutRecovery.newConnection(nodes);
                Channel channel = connection.createChannel();
                AtomicBoolean returned = new AtomicBoolean();
                channel.addReturnListener(message -> returned.set(true));
                AtomicBoolean refused = new AtomicBoolean();
                // waitForConfirms alone can miss a refusal that arrives just as it starts to wait.
                channel.addConfirmListener((tag, multiple) -> {}, (tag, multiple) -> refused.set(true));
                channel.confirmSelect();
                while (next < orders.size()) {
                    List<String> batch = orders.subList(next, Math.min(next + batchSize, orders.size()));
                    for (String order : batch) {
                        publish(channel, order);
                    }
                    if (!channel.waitForConfirms(10_000) || refused.get()) {
                        batchSize = 1; // or each resend would fill the queue with the orders that it did take
                        throw new IOException("RabbitMQ refused an order: the queue is full, or has no leader");
                    }
                    if (returned.get()) {
                        throw new Problem("The queue " + Orders.QUEUE + " is gone.", "declare it, and send again");
                    }
                    next += batch.size();
                    failures = 0;
                }
            } catch (IOException | TimeoutException | ShutdownSignalException e) {
                failures++;
                if (failures == MOST_FAILURES_IN_A_ROW) {
                    throw new Problem(
                            "Gave up with " + next + " of " + orders.size() + " orders confirmed: " + e,
                            "check the cluster, and send the rest again",
                            e);
                }
                Thread.sleep(10L << failures);
            } finally {
                if (connection != null) {
                    connection.abort(1_000); // close() would wait for as long as an alarm blocks the connection
                }
            }
        }
    }

    private static void publish(Channel channel, String order) throws IOException {
        var properties = new AMQP.BasicProperties.Builder()
                .deliveryMode(2)
                .messageId(order)
                .build();
        channel.basicPublish("", Orders.QUEUE, /* mandatory= */ true, properties, order.getBytes(UTF_8));
    }
}
