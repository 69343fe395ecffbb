package workshop.durability;

import com.rabbitmq.client.AddressResolver;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.Recoverable;
import com.rabbitmq.client.RecoveryListener;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeoutException;
import workshop.lab.Link;
import workshop.lab.Sandbox;

/** Connects through a link with automatic recovery on, as by default but sooner, and tells when a cut has played out. */
public final class RecoveringFactory extends ConnectionFactory {
    private final Sandbox lab;
    /** Shared with clones, which also stay of this class. */
    private final CompletableFuture<Boolean> settled = new CompletableFuture<>();

    public RecoveringFactory(Sandbox lab, Link link) {
        this.lab = lab;
        setHost(lab.factory().getHost());
        setPort(link.port());
        setVirtualHost(lab.vhost());
        setExceptionHandler(lab.factory().getExceptionHandler());
        setNetworkRecoveryInterval(10);
    }

    /** A connection has been recovered with its channels, or has closed for good. */
    public boolean isSettled() {
        return settled.isDone();
    }

    @Override
    public Connection newConnection(ExecutorService executor, AddressResolver nodes, String name)
            throws IOException, TimeoutException {
        Connection connection = lab.closeLater(super.newConnection(executor, nodes, name));
        if (connection instanceof Recoverable recoverable) {
            recoverable.addRecoveryListener(new RecoveryListener() {
                @Override
                public void handleRecoveryStarted(Recoverable unused) {}

                @Override
                public void handleRecovery(Recoverable unused) {
                    settled.complete(true);
                }
            });
        } else {
            connection.addShutdownListener(signal -> settled.complete(true));
        }
        return connection;
    }
}
