package workshop.idempotency;

import com.rabbitmq.client.BuiltinExchangeType;
import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** The lesson's exchange and queues. Each payment goes to both stores, so that they can be compared. */
public final class Topology {
    public static final String PAYMENTS = "lesson07.payments";
    public static final String FOR_REDIS = "lesson07.payments.redis";
    public static final String FOR_SQL = "lesson07.payments.sql";
    public static final String ORDERS = "lesson07.orders";
    public static final String STOCK = "lesson07.stock";

    private Topology() {}

    public static void declarePayments(Channel channel) throws IOException {
        channel.exchangeDeclare(PAYMENTS, BuiltinExchangeType.FANOUT, /* durable= */ true);
        for (String queue : List.of(FOR_REDIS, FOR_SQL)) {
            declareQueue(channel, queue);
            channel.queueBind(queue, PAYMENTS, "");
        }
    }

    /** A quorum queue, and a second one in which whatever the first gives up on is parked for a person to look at. */
    public static void declareQueue(Channel channel, String queue) throws IOException {
        declare(channel, parked(queue), Map.of("x-queue-type", "quorum", "x-delivery-limit", -1));
        declare(
                channel,
                queue,
                Map.of(
                        "x-queue-type", "quorum",
                        // Each lost connection counts against every prefetched message, so the default of 20 is low.
                        "x-delivery-limit", 100,
                        "x-dead-letter-exchange", "",
                        "x-dead-letter-routing-key", parked(queue),
                        "x-dead-letter-strategy", "at-least-once",
                        "x-overflow", "reject-publish"));
    }

    public static String parked(String queue) {
        return queue + ".parked";
    }

    private static void declare(Channel channel, String queue, Map<String, Object> arguments) throws IOException {
        channel.queueDeclare(queue, /* durable= */ true, /* exclusive= */ false, /* autoDelete= */ false, arguments);
    }
}
