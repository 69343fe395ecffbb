package workshop.routing.exercise;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.util.Map;
import workshop.routing.Shop;

/**
 * One worker could not keep up, so order events now go to four queues, with two workers on each in case one fails.
 * Since then, some orders are shipped before they are paid.
 */
public final class Timeline {
    public static final int PARTITIONS = 4;

    private Timeline() {}

    // TODO: keep each order's events in order, and still spread the orders over the partitions.

    /**
     * Which queue an event goes to, from 0 to PARTITIONS - 1. The id is any text, such as "order-17" or a UUID. The step
     * is "placed", "paid" and so on.
     */
    public static int partitionOf(String orderId, String step) {
        return Math.floorMod((orderId + step).hashCode(), PARTITIONS);
    }

    /** Declares the queue of one partition. */
    public static void declare(Channel channel, String queue) throws IOException {
        Shop.declareQueue(channel, queue, Map.of());
    }
}
