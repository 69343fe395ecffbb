package workshop.workqueues;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.util.Map;
import java.util.UUID;

/** The queues for questions about stock: one for all requests, and one for each client's replies. */
public final class Stock {
    public static final String REQUESTS = "lesson02.stock";

    private static final Map<String, Object> CLASSIC = Map.of("x-queue-type", "classic");

    private Stock() {}

    public static void declare(Channel channel) throws IOException {
        channel.queueDeclare(REQUESTS, /* durable= */ true, /* exclusive= */ false, /* autoDelete= */ false, CLASSIC);
    }

    /**
     * Returns the name of a new exclusive queue: only this channel's connection may read it, and it ends with that.
     * After a lost connection, ask for another: the old name stays locked until the broker has noticed the loss too.
     */
    public static String declareReplyQueue(Channel channel) throws IOException {
        return declareExclusive(channel, "lesson02.replies." + UUID.randomUUID());
    }

    /** For the name "", the broker makes one up. */
    static String declareExclusive(Channel channel, String name) throws IOException {
        return channel.queueDeclare(name, /* durable= */ false, /* exclusive= */ true, /* autoDelete= */ false, CLASSIC)
                .getQueue();
    }
}
