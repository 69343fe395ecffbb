package workshop.durability;

import com.rabbitmq.client.AddressResolver;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.Recoverable;
import com.rabbitmq.client.RecoveryListener;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import workshop.lab.Link;
import workshop.lab.Sandbox;

/** Connects through a link with automatic recovery on, as by default but sooner, and tells how a cut has played out. */
public final class RecoveringFactory extends ConnectionFactory {
    private final Sandbox lab;
    // These are shared with clones, which also stay of this class.
    private final List<Connection> connections = new CopyOnWriteArrayList<>();
    private final AtomicInteger recoveries = new AtomicInteger();
    private final AtomicInteger failedAttempts = new AtomicInteger();

    public RecoveringFactory(Sandbox lab, Link link) {
        this.lab = lab;
        setHost(lab.factory().getHost());
        setPort(link.port());
        setVirtualHost(lab.vhost());
        setExceptionHandler(lab.factory().getExceptionHandler());
        setNetworkRecoveryInterval(10);
    }

    /** How often a connection has been recovered with its channels. */
    public int recoveries() {
        return recoveries.get();
    }

    /** How often {@code newConnection} has thrown. Automatic recovery does not call it. */
    public int failedAttempts() {
        return failedAttempts.get();
    }

    public List<Connection> openConnections() {
        return connections.stream().filter(Connection::isOpen).toList();
    }

    @Override
    public Connection newConnection(ExecutorService executor, AddressResolver nodes, String name)
            throws IOException, TimeoutException {
        Connection connection;
        try {
            connection = lab.closeLater(super.newConnection(executor, nodes, name));
        } catch (IOException | TimeoutException | RuntimeException e) {
            failedAttempts.incrementAndGet();
            throw e;
        }
        connections.add(connection);
        if (connection instanceof Recoverable recoverable) {
            recoverable.addRecoveryListener(new RecoveryListener() {
                @Override
                public void handleRecoveryStarted(Recoverable unused) {}

                @Override
                public void handleRecovery(Recoverable unused) {
                    recoveries.incrementAndGet();
                }
            });
        }
        return connection;
    }
}
