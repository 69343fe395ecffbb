package workshop.common;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.rabbitmq.client.Address;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.ShutdownSignalException;
import com.rabbitmq.client.impl.recovery.AutorecoveringConnection;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.slf4j.LoggerFactory;

/** Where RabbitMQ is, and connections to it. */
public final class Broker {
    private static final int BOOT_WAIT_SECONDS = 6;
    /** The client's own pool has a thread for each core, so two consumers that wait could hold up all the others. */
    private static final ExecutorService CALLBACK_THREADS = Executors.newCachedThreadPool(job -> {
        Thread thread = new Thread(job, "consumer");
        thread.setDaemon(true);
        return thread;
    });

    private final ServerUrl url;
    final Settings settings;

    private Broker(String text) {
        url = new ServerUrl("RABBITMQ_URL", text, "amqp", 5672, 5671);
        settings = new Settings(url);
    }

    /** The broker at {@code RABBITMQ_URL}, or else the local one as guest. */
    public static Broker fromEnvironment() {
        return at(System.getenv().getOrDefault("RABBITMQ_URL", "amqp://localhost"));
    }

    /** The broker at a URL, which may list the nodes of a cluster: {@code amqp://user:password@a:5672,b:5672/vhost}. */
    public static Broker at(String url) {
        return new Broker(url);
    }

    /** A connection that stays closed once lost: across a recovery, {@code waitForConfirms} reports false success. */
    public Connection connectPublisher(String name) {
        return connect(factory(), addresses(), name);
    }

    /** A connection that comes back by itself, with its channels and consumers. */
    public Connection connectConsumer(String name) {
        settings.hasConsumer = true;
        ConnectionFactory factory = factory();
        factory.setAutomaticRecoveryEnabled(true);
        factory.setSharedExecutor(CALLBACK_THREADS);
        // A node with no majority is slow to answer, and a timeout in mid-recovery would close the channel for good.
        factory.setChannelRpcTimeout(0); // heartbeats still notice a dead node
        ClientErrors errors = (ClientErrors) factory.getExceptionHandler();
        factory.setTrafficListener(errors.cancels.before(settings.guard));
        Connection connection = connect(factory, addresses(), name);
        errors.recovering = (AutorecoveringConnection) connection;
        return connection;
    }

    /** A fresh copy of the settings, with automatic recovery off. By itself it knows only the first address. */
    public ConnectionFactory factory() {
        ConnectionFactory factory = settings.clone();
        ClientErrors errors = new ClientErrors();
        var unused = errors.fatal.thenAccept(settings.fatal::complete);
        factory.setExceptionHandler(errors);
        factory.setRecoveryDelayHandler(errors::millisBeforeRecovery);
        return factory;
    }

    /** In a new random order each time, which spreads connections: without recovery the client takes them as given. */
    public List<Address> addresses() {
        List<Address> nodes = new ArrayList<>(url.addresses);
        Collections.shuffle(nodes);
        return nodes;
    }

    /** {@code RABBITMQ_MANAGEMENT_URL}, or else the first node's AMQP port plus 10,000, as in 5672 and 15672. */
    public String managementUrl() {
        String usual = (url.tls ? "https://" : "http://") + settings.getHost() + ":" + (settings.getPort() + 10_000);
        String given =
                System.getenv().getOrDefault("RABBITMQ_MANAGEMENT_URL", usual).strip();
        if (!given.matches("(?i)https?://[^@\\s]+")) {
            throw new Problem(
                    "RABBITMQ_MANAGEMENT_URL is not a plain http:// or https:// address.",
                    "write it as http://host:15672; the user and password come from RABBITMQ_URL");
        }
        return given.replaceFirst("(/api)?/?(#.*)?$", "");
    }

    /** The first connection, which no automatic recovery covers. Waits briefly for a broker that is booting. */
    Connection connect(ConnectionFactory factory, List<Address> nodes, String name) {
        long deadline = System.nanoTime() + SECONDS.toNanos(BOOT_WAIT_SECONDS);
        for (int attempt = 0; ; attempt++) {
            try {
                return factory.newConnection(nodes, name);
            } catch (IOException | TimeoutException | ShutdownSignalException e) {
                if (!Diagnosis.mayBeBooting(e) || System.nanoTime() > deadline) {
                    throw Diagnosis.ofConnecting(e, this);
                }
                if (attempt == 0) {
                    LoggerFactory.getLogger(Broker.class).info("Waiting for RabbitMQ at {} ...", this);
                }
                LockSupport.parkNanos(SECONDS.toNanos(1) / 5);
            }
        }
    }

    /** The addresses alone, so it is safe to print. */
    @Override
    public String toString() {
        return url.addresses.stream().map(Address::toString).collect(Collectors.joining(", "));
    }
}
