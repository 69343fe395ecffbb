package workshop.cluster.exercise;

import com.rabbitmq.client.Address;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeoutException;

/**
 * Connects the warehouse to the cluster. Last night one node of three was down. The cluster carried on; the warehouse
 * tried to reconnect until morning.
 */
public final class Connector {
    private Connector() {}

    /** Returns a connection that opens, and recovers, as long as one node is up. The factory has recovery on. */
    public static Connection connect(ConnectionFactory factory, List<Address> nodes)
            throws IOException, TimeoutException {
        // TODO: do not depend on one node.
        factory.setHost(nodes.get(0).getHost());
        factory.setPort(nodes.get(0).getPort());
        return factory.newConnection("lesson08 warehouse");
    }
}
