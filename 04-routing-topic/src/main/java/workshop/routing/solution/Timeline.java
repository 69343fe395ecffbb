package workshop.routing.solution;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.util.Map;
import workshop.routing.Shop;

/** All events of an order go to one of four queues, and each queue feeds one worker at a time. */
public final class Timeline {
    public static final int PARTITIONS = 4;

    private Timeline() {}

    /**
     * Which queue an event goes to, from 0 to PARTITIONS - 1. The id is any text, such as "order-17" or a UUID. The step
     * is "placed", "paid" and so on.
     */
    public static int partitionOf(String orderId, String step) {
        return Math.floorMod(orderId.hashCode(), PARTITIONS);
    }

    /** Declares the queue of one partition. */
    public static void declare(Channel channel, String queue) throws IOException {
        Shop.declareQueue(channel, queue, Map.of("x-single-active-consumer", true));
    }
}
