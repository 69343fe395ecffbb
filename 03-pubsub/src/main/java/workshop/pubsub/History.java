package workshop.pubsub;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import java.io.IOException;
import java.util.Map;
import workshop.common.Program;

/** Starts a record of all orders, and exits: the broker does the recording. {@link Replay} reads it. */
public final class History {
    public static final String STREAM = "lesson03.history";

    private History() {}

    public static void main(String[] args) {
        Program.run(broker -> {
            try (Connection connection = broker.connectPublisher("lesson03 history")) {
                declare(connection.createChannel());
                System.out.println("From now on " + STREAM + " keeps every order.");
            }
        });
    }

    /**
     * Reading takes nothing out of a stream, so it needs limits: here seven days and 1 GB. They are rough. The broker
     * drops only whole segment files, of up to 500 MB each, and never the newest. So a quiet stream keeps its orders for
     * much longer than seven days, and a busy one drops them sooner.
     */
    public static void declare(Channel channel) throws IOException {
        Map<String, Object> arguments =
                Map.of("x-queue-type", "stream", "x-max-age", "7D", "x-max-length-bytes", 1_000_000_000);
        channel.queueDeclare(STREAM, /* durable= */ true, /* exclusive= */ false, /* autoDelete= */ false, arguments);
        Orders.bind(channel, STREAM);
    }
}
