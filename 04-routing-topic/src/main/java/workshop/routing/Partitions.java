package workshop.routing;

import com.rabbitmq.client.BuiltinExchangeType;
import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.util.Map;

/** Queues that share the orders between them, so that all events of one order stand in one line. */
public final class Partitions {
    public static final String EXCHANGE = "lesson04.orders";
    public static final int COUNT = 3;

    private Partitions() {}

    /** Java fixes the formula of {@code String.hashCode}, so every producer on every machine agrees. */
    public static int of(String orderId) {
        return Math.floorMod(orderId.hashCode(), COUNT);
    }

    public static String queue(int partition) {
        return EXCHANGE + "." + partition;
    }

    public static void declare(Channel channel) throws IOException {
        channel.exchangeDeclare(EXCHANGE, BuiltinExchangeType.DIRECT, /* durable= */ true);
        for (int partition = 0; partition < COUNT; partition++) {
            Shop.declareQueue(channel, queue(partition), Map.of("x-single-active-consumer", true));
            channel.queueBind(queue(partition), EXCHANGE, String.valueOf(partition));
        }
    }
}
