package workshop.cluster.exercise;

import com.rabbitmq.client.Address;
import com.rabbitmq.client.ConnectionFactory;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;

/** The warehouse packs the shop's orders, day and night, while nodes come and go. */
public final class Warehouse {
    private Warehouse() {}

    /**
     * Starts to consume {@code lesson08.orders}, which exists already, and returns without waiting for orders. The text
     * of each order, in UTF-8, goes to {@code pack}. An order may have no id, and two orders may have the same text.
     * All of this must hold:
     *
     * <ul>
     *   <li>It starts as long as one node is up. When its node is lost, it carries on with another within 12
     *       seconds. If for a while no node is up, it keeps trying.
     *   <li>If the program crashed, no order would be lost, and only one order would be charged with a failed delivery.
     *   <li>If {@code pack} throws an IllegalArgumentException, that order can never be packed. It goes to the parking
     *       queue without a second try, and the other orders go on. The queue has a dead-letter exchange for this.
     *   <li>If {@code pack} throws any other exception, that order is not lost, and the other orders go on. You decide
     *       whether to try it again. If it keeps failing, it is parked after at most 100 tries and 30 seconds.
     *   <li>A body that is not UTF-8 never reaches {@code pack}. It is parked with every byte unchanged.
     *   <li>Closing what this method returns closes the connection for good.
     * </ul>
     *
     * The factory knows the login and a short pause between attempts to reconnect. Its automatic recovery is off.
     */
    public static AutoCloseable start(ConnectionFactory factory, List<Address> nodes, Consumer<String> pack)
            throws IOException, TimeoutException {
        // TODO: write the consumer.
        throw new UnsupportedOperationException("Warehouse.start is not written yet");
    }
}
