package workshop.cli.migration;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.util.Map;

/** A durable queue. The constants must say what lessons 02 and 05 declare. */
record Queue(String name, Map<String, Object> arguments) {
    private static final Map<String, Object> PARKING = Map.of("x-queue-type", "quorum", "x-delivery-limit", -1);
    static final Queue FAILED = new Queue("lesson02.failed", PARKING);
    static final Queue PARKED_ORDERS = new Queue("lesson05.orders.parked", PARKING);
    static final Queue ORDERS = new Queue(
            "lesson05.orders",
            Map.of(
                    "x-queue-type", "quorum",
                    "x-delivery-limit", -1,
                    "x-dead-letter-exchange", "",
                    "x-dead-letter-routing-key", PARKED_ORDERS.name(),
                    "x-dead-letter-strategy", "at-least-once",
                    "x-overflow", "reject-publish"));

    void declare(Channel channel) throws IOException {
        channel.queueDeclare(name, /* durable= */ true, /* exclusive= */ false, /* autoDelete= */ false, arguments);
    }

    /** Where its messages wait meanwhile: lesson05.migrating.orders, which a policy for lesson05.orders does not match. */
    Queue holding() {
        return new Queue(
                name.replaceFirst("\\.", ".migrating."),
                Map.of("x-queue-type", "quorum", "x-delivery-limit", -1, "x-overflow", "reject-publish"));
    }
}
