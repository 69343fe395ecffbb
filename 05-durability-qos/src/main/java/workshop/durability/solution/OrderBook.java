package workshop.durability.solution;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ConfirmListener;
import com.rabbitmq.client.ReturnListener;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;

/** Records persistent orders in a durable queue, and waits for each confirm. */
public final class OrderBook {
    public static final String QUEUE = "lesson05.order-book";

    private OrderBook() {}

    /** Returns once the order will survive a restart of the broker. */
    public static void record(Channel channel, String id, String text)
            throws IOException, InterruptedException, TimeoutException {
        Map<String, Object> arguments = Map.of("x-queue-type", "classic");
        channel.queueDeclare(QUEUE, /* durable= */ true, /* exclusive= */ false, /* autoDelete= */ false, arguments);
        channel.confirmSelect();
        AMQP.BasicProperties properties = new AMQP.BasicProperties.Builder()
                .contentType("text/plain")
                .messageId(id)
                .deliveryMode(2) // persistent
                .build();

        // The broker also acks a message that reached no queue. And the wait can miss a nack that comes as it starts.
        AtomicBoolean notTaken = new AtomicBoolean();
        ReturnListener returns = channel.addReturnListener(message -> notTaken.set(true));
        ConfirmListener nacks = channel.addConfirmListener((n, multiple) -> {}, (n, multiple) -> notTaken.set(true));
        try {
            channel.basicPublish("", QUEUE, /* mandatory= */ true, properties, text.getBytes(UTF_8));
            channel.waitForConfirmsOrDie(10_000);
        } finally {
            channel.removeReturnListener(returns);
            channel.removeConfirmListener(nacks);
        }
        if (notTaken.get()) {
            throw new IOException("Order " + id + " came back: the queue " + QUEUE + " is gone or full");
        }
    }
}
