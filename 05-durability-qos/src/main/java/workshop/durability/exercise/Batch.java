package workshop.durability.exercise;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.MessageProperties;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeoutException;

/** Sends orders in batches. The network blinked, the client reconnected, flush returned, and a batch was gone. */
public final class Batch implements AutoCloseable {
    private final List<String> orders = new ArrayList<>();
    private final ConnectionFactory factory;
    private final String queue;
    private Channel channel;

    /** The factory has automatic recovery on, as is the client's default. The queue exists. */
    public Batch(ConnectionFactory factory, String queue) throws IOException, TimeoutException {
        this.factory = factory.clone();
        this.queue = queue;
        channel = connect();
    }

    public void add(String order) throws IOException {
        orders.add(order);
        if (channel.isOpen()) {
            publish(order);
        }
    }

    /** Returns once every order added is in the queue. If it throws, the caller calls it again. */
    public void flush() throws IOException, InterruptedException, TimeoutException {
        // TODO: lose no order when the connection breaks. Sending one twice is fine then.
        channel.waitForConfirmsOrDie(10_000);
        orders.clear();
    }

    private Channel connect() throws IOException, TimeoutException {
        Channel fresh = factory.newConnection().createChannel();
        fresh.confirmSelect();
        return fresh;
    }

    private void publish(String order) throws IOException {
        AMQP.BasicProperties properties = MessageProperties.PERSISTENT_TEXT_PLAIN
                .builder()
                .messageId(order)
                .build();
        channel.basicPublish("", queue, properties, order.getBytes(UTF_8));
    }

    @Override
    public void close() {
        channel.getConnection().abort(1_000);
    }
}
