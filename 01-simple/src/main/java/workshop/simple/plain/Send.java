package workshop.simple.plain;

import static com.rabbitmq.client.MessageProperties.PERSISTENT_TEXT_PLAIN;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicBoolean;

/** Sends its arguments as one message. */
public final class Send {
    public static void main(String[] args) throws Exception {
        String text = args.length == 0 ? "Hello, RabbitMQ" : String.join(" ", args);
        try (Connection connection = Rabbit.connect(Rabbit.URL)) {
            connection.addBlockedListener(reason -> System.err.println("Waiting for RabbitMQ: " + reason), () -> {});
            send(connection, text);
            System.out.println("Sent: " + text);
        }
    }

    /** Returns only once the message is in the queue. */
    public static void send(Connection connection, String text) throws Exception {
        try (Channel channel = connection.createChannel()) {
            Rabbit.declareQueue(channel);
            channel.confirmSelect();
            AtomicBoolean refused = new AtomicBoolean();
            channel.addReturnListener(message -> refused.set(true));
            channel.addConfirmListener((tag, multiple) -> {}, (tag, multiple) -> refused.set(true));

            channel.basicPublish("", Rabbit.QUEUE, /* mandatory= */ true, PERSISTENT_TEXT_PLAIN, text.getBytes(UTF_8));

            if (!channel.waitForConfirms(10_000) || refused.get()) {
                throw new IOException("RabbitMQ did not take the message: the queue is full, or is gone.");
            }
        }
    }

    private Send() {}
}
