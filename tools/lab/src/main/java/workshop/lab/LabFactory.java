package workshop.lab;

import com.rabbitmq.client.AddressResolver;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.impl.StrictExceptionHandler;
import java.io.IOException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import workshop.lab.server.Ports;

/** A test's connections: without automatic recovery, silent about faults, and closed when the test ends. */
final class LabFactory extends ConnectionFactory {
    private final Resources resources;

    LabFactory(int port, String vhost, Resources resources) {
        this.resources = resources;
        setHost(Ports.HOST);
        setPort(port);
        setVirtualHost(vhost);
        setAutomaticRecoveryEnabled(false);
        setExceptionHandler(new StrictExceptionHandler() {
            @Override
            protected void log(String message, Throwable e) {
                // Tests break connections on purpose, and report the result themselves.
            }
        });
    }

    /** Every other {@code newConnection} ends up here. */
    @Override
    public Connection newConnection(@Nullable ExecutorService executor, AddressResolver nodes, @Nullable String name)
            throws IOException, TimeoutException {
        return resources.add(super.newConnection(executor, nodes, name));
    }
}
