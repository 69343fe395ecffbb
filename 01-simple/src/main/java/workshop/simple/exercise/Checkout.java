package workshop.simple.exercise;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.MessageProperties;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeoutException;
import workshop.simple.Hello;

/** Sends a batch of orders. Each one arrives, but it is slow, and the broker's log is nothing but log-ins. */
public final class Checkout {
    private Checkout() {}

    /** Returns once the broker has every order, in order, and throws otherwise. Either way it leaves nothing open. */
    public static void send(ConnectionFactory factory, List<String> orders)
            throws IOException, InterruptedException, TimeoutException {
        // TODO: stop paying for a new connection with each order.
        for (String order : orders) {
            try (Connection connection = factory.newConnection()) {
                Channel channel = connection.createChannel();
                Hello.declare(channel);
                channel.confirmSelect();
                channel.basicPublish("", Hello.QUEUE, MessageProperties.PERSISTENT_TEXT_PLAIN, order.getBytes(UTF_8));
                channel.waitForConfirmsOrDie(10_000);
            }
        }
    }
}
