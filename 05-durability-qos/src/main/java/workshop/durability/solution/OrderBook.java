package workshop.durability.solution;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.TimeoutException;

/** Records persistent orders in a durable queue, and waits for each confirm. */
public final class OrderBook {
    public static final String QUEUE = "lesson05.order-book";

    private OrderBook() {}

    /** Returns once the order will survive a restart of the broker. */
    public static void record(Channel channel, String id, String text)
            throws IOException, InterruptedException, TimeoutException {
        channel.queueDeclare(QUEUE, /* durable= */ true, /* exclusive= */ false, /* autoDelete= */ false, Map.of());
        channel.confirmSelect();
        AMQP.BasicProperties properties = new AMQP.BasicProperties.Builder()
                .contentType("text/plain")
                .messageId(id)
                .deliveryMode(2) // persistent
                .build();
        channel.basicPublish("", QUEUE, properties, text.getBytes(UTF_8));
        channel.waitForConfirmsOrDie(10_000);
    }
}
