package workshop.workqueues;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.util.Map;
import java.util.UUID;

/** The queues for questions about stock: one for all requests, and one for each client's replies. */
public final class Stock {
    public static final String REQUESTS = "lesson02.stock";

    private Stock() {}

    public static void declare(Channel channel) throws IOException {
        channel.queueDeclare(REQUESTS, /* durable= */ true, /* exclusive= */ false, /* autoDelete= */ false, Map.of());
    }

    /** Returns the name of a new exclusive queue: only this channel's connection may read it, and it ends with that. */
    public static String declareReplyQueue(Channel channel) throws IOException {
        String name = "lesson02.replies." + UUID.randomUUID();
        channel.queueDeclare(name, /* durable= */ false, /* exclusive= */ true, /* autoDelete= */ false, Map.of());
        return name;
    }
}
