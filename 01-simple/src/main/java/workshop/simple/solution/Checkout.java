package workshop.simple.solution;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.MessageProperties;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import workshop.simple.Hello;

/** Sends a batch of orders over one connection and one channel. */
public final class Checkout {
    private Checkout() {}

    /** Returns once the broker has every order, and leaves nothing open. */
    public static void send(ConnectionFactory factory, List<String> orders)
            throws IOException, InterruptedException, TimeoutException {
        try (Connection connection = factory.newConnection()) {
            Channel channel = connection.createChannel();
            Hello.declare(channel);
            channel.confirmSelect();
            AtomicBoolean refused = new AtomicBoolean();
            channel.addReturnListener(message -> refused.set(true));
            channel.addConfirmListener((tag, multiple) -> {}, (tag, multiple) -> refused.set(true));
            AMQP.BasicProperties persistent = MessageProperties.PERSISTENT_TEXT_PLAIN;
            for (String order : orders) {
                channel.basicPublish("", Hello.QUEUE, /* mandatory= */ true, persistent, order.getBytes(UTF_8));
            }
            channel.waitForConfirmsOrDie(10_000);
            if (refused.get()) {
                throw new IOException("Orders came back: the queue " + Hello.QUEUE + " is gone, or is full.");
            }
        }
    }
}
