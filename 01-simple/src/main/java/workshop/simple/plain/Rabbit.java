package workshop.simple.plain;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Map;

/** What both sides need: a connection, and the queue. */
public final class Rabbit {
    public static final String URL = System.getenv().getOrDefault("RABBITMQ_URL", "amqp://localhost");
    public static final String QUEUE = "lesson01.hello";

    public static Connection connect(String url) throws Exception {
        ConnectionFactory factory = new ConnectionFactory();
        try {
            factory.setUri(new URI(url).parseServerAuthority()); // or a host that it cannot read becomes localhost
        } catch (URISyntaxException | RuntimeException e) { // not passed on, since it may quote the password
            throw new IllegalArgumentException("Write the URL as amqp://user:password@host:5672/vhost");
        }
        factory.setAutomaticRecoveryEnabled(false); // a lost connection is an error that we see
        return factory.newConnection();
    }

    public static void declareQueue(Channel channel) throws IOException {
        Map<String, Object> arguments = Map.of("x-queue-type", "classic");
        channel.queueDeclare(QUEUE, /* durable= */ true, /* exclusive= */ false, /* autoDelete= */ false, arguments);
    }

    private Rabbit() {}
}
