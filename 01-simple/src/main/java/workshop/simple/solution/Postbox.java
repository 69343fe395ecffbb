package workshop.simple.solution;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.MessageProperties;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** A producer and a consumer on the RabbitMQ client alone. Each call gets a new channel; the caller closes it. */
public final class Postbox {
    private Postbox() {}

    /** Returns only once the message is in the queue. */
    public static void send(Channel channel, String queue, byte[] body) throws Exception {
        declare(channel, queue);
        channel.confirmSelect();
        AtomicBoolean refused = new AtomicBoolean();
        channel.addReturnListener(message -> refused.set(true));
        channel.addConfirmListener((tag, multiple) -> {}, (tag, multiple) -> refused.set(true));
        channel.basicPublish("", queue, /* mandatory= */ true, MessageProperties.PERSISTENT_BASIC, body);
        if (!channel.waitForConfirms(10_000) || refused.get()) {
            throw new IOException("RabbitMQ did not take the message: the queue " + queue + " is full, or is gone.");
        }
    }

    /** Returns at once. If {@code work} throws, the client closes the channel, and the message stays in the queue. */
    public static void receive(Channel channel, String queue, Consumer<byte[]> work, Consumer<String> onStop)
            throws Exception {
        declare(channel, queue);
        channel.basicQos(1);
        channel.basicConsume(
                queue,
                /* autoAck= */ false,
                (consumerTag, delivery) -> {
                    work.accept(delivery.getBody());
                    channel.basicAck(delivery.getEnvelope().getDeliveryTag(), /* multiple= */ false);
                },
                consumerTag -> onStop.accept("the queue was deleted"),
                (consumerTag, signal) -> onStop.accept(signal.getMessage()));
    }

    private static void declare(Channel channel, String queue) throws IOException {
        Map<String, Object> arguments = Map.of("x-queue-type", "classic");
        channel.queueDeclare(queue, /* durable= */ true, /* exclusive= */ false, /* autoDelete= */ false, arguments);
    }
}
