package workshop.cluster.solution;

import com.rabbitmq.client.Address;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeoutException;

/** Connects the warehouse to the cluster. The client keeps the whole list, and tries it again on each recovery. */
public final class Connector {
    private Connector() {}

    /** Returns a connection that opens, and recovers, as long as one node is up. The factory has recovery on. */
    public static Connection connect(ConnectionFactory factory, List<Address> nodes)
            throws IOException, TimeoutException {
        return factory.newConnection(nodes, "lesson08 warehouse");
    }
}
