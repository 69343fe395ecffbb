package workshop.durability.solution;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.MessageProperties;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;

/** Sends orders in batches. It keeps each order until its confirm, and resends on a new connection. */
public final class Batch implements AutoCloseable {
    private final List<String> orders = new ArrayList<>();
    private final AtomicBoolean notTaken = new AtomicBoolean();
    private final ConnectionFactory factory;
    private final String queue;
    private Channel channel;

    /** The factory has automatic recovery on, as is the client's default. The queue exists. */
    public Batch(ConnectionFactory factory, String queue) throws IOException, TimeoutException {
        this.factory = factory.clone();
        this.factory.setAutomaticRecoveryEnabled(false); // a recovered channel forgets what was unconfirmed
        this.queue = queue;
        channel = connect();
    }

    public void add(String order) throws IOException {
        if (order.getBytes(UTF_8).length > 255) { // it could never be sent, and would hold up the whole batch
            throw new IllegalArgumentException("An order is also its message id, so it may have 255 bytes at most");
        }
        orders.add(order);
        if (channel.isOpen()) {
            publish(order);
        }
    }

    /** Returns once every order added is in the queue. If it throws, the caller calls it again. */
    public void flush() throws IOException, InterruptedException, TimeoutException {
        if (!channel.isOpen()) {
            close();
            channel = connect();
            for (String order : orders) {
                publish(order);
            }
        }
        channel.waitForConfirmsOrDie(10_000);
        if (notTaken.get()) {
            close(); // so that the next flush sends them again
            throw new IOException("An order came back: the queue " + queue + " is gone or full");
        }
        orders.clear();
    }

    private Channel connect() throws IOException, TimeoutException {
        Channel fresh = factory.newConnection().createChannel();
        notTaken.set(false);
        // The broker also acks a message that reached no queue. And the wait can miss a nack that comes as it starts.
        fresh.addReturnListener(message -> notTaken.set(true));
        fresh.addConfirmListener((number, multiple) -> {}, (number, multiple) -> notTaken.set(true));
        fresh.confirmSelect();
        return fresh;
    }

    private void publish(String order) throws IOException {
        AMQP.BasicProperties properties = MessageProperties.PERSISTENT_TEXT_PLAIN
                .builder()
                .messageId(order)
                .build();
        channel.basicPublish("", queue, /* mandatory= */ true, properties, order.getBytes(UTF_8));
    }

    @Override
    public void close() {
        channel.getConnection().abort(1_000);
    }
}
