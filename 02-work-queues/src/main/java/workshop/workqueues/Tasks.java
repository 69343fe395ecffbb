package workshop.workqueues;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.util.Map;

/** The queue of orders to pack, and the queue for those that keep failing. */
public final class Tasks {
    public static final String QUEUE = "lesson02.tasks";
    public static final String FAILED = "lesson02.failed";

    private Tasks() {}

    /** A task is delivered at most four times, then moves to {@link #FAILED}. Lesson 06 explains each argument. */
    public static void declare(Channel channel) throws IOException {
        // A quorum queue keeps every message on disk, even one that was not sent as persistent. The limit -1 means
        // none: by default the queue would drop a task after it had been looked at and handed back 20 times.
        Map<String, Object> keep = Map.of("x-queue-type", "quorum", "x-delivery-limit", -1);
        channel.queueDeclare(FAILED, /* durable= */ true, /* exclusive= */ false, /* autoDelete= */ false, keep);
        Map<String, Object> arguments = Map.of(
                "x-queue-type", "quorum", // the type of queue that counts deliveries
                "x-delivery-limit", 3, // after the first
                "x-dead-letter-exchange", "",
                "x-dead-letter-routing-key", FAILED,
                "x-dead-letter-strategy", "at-least-once",
                "x-overflow", "reject-publish");
        channel.queueDeclare(QUEUE, /* durable= */ true, /* exclusive= */ false, /* autoDelete= */ false, arguments);
    }
}
