package workshop.common;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.handler.ssl.SslContextBuilder;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import javax.net.ssl.SSLException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The connection of a {@link ConfirmedPublisher}, reopened on any node that answers. It runs on Netty, which merges
 * the writes of a burst and, unlike a blocking socket, can be closed while the broker is not reading.
 */
final class PublisherConnection {
    private static final Logger log = LoggerFactory.getLogger(PublisherConnection.class);
    private static final String SILENT = "the broker did not answer in time";

    private final EventLoopGroup ioThread = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
    private final Broker broker;
    private final String name;
    private final ConnectionFactory factory;
    private volatile Connection connection;
    private volatile String trouble = SILENT;
    private volatile boolean closed;
    private int failures;

    PublisherConnection(Broker broker, String name, Duration timeout) {
        this.broker = broker;
        this.name = name;
        factory = broker.factory();
        factory.netty()
                .eventLoopGroup(ioThread)
                .enqueuingTimeout(timeout)
                .bootstrapCustomizer(
                        setup -> setup.option(ChannelOption.CONNECT_TIMEOUT_MILLIS, factory.getConnectionTimeout()));
        try {
            if (factory.isSSL()) { // amqps: Netty needs TLS settings of its own
                factory.netty()
                        .sslContext(SslContextBuilder.forClient()
                                .endpointIdentificationAlgorithm("HTTPS")
                                .build());
            }
            connection = watched(broker.connect(factory, name));
        } catch (SSLException | RuntimeException e) {
            stopIoThread();
            throw e instanceof RuntimeException unchecked ? unchecked : Diagnosis.ofConnecting(e, broker);
        }
    }

    Channel openChannel() throws IOException, TimeoutException {
        if (!connection.isOpen()) {
            connection = watched(factory.newConnection(broker.addresses(), name)); // tries them in random order
        }
        Channel channel = connection.createChannel();
        failures = 0;
        return channel;
    }

    /** Drops the connection, and backs off before the next attempt. */
    void failed(Exception cause) {
        if (closed) {
            return;
        }
        trouble = "no connection to " + broker + ": "
                + Diagnosis.brokerSaid(cause).orElse(Diagnosis.rootMessage(cause));
        if (failures == 0) {
            log.warn("Lost the connection to RabbitMQ; reconnecting, then resending what was not confirmed");
        }
        connection.abort(100);
        long until = System.nanoTime() + MILLISECONDS.toNanos(Settings.backOffMillis(failures++));
        while (!closed && until - System.nanoTime() > 0) {
            LockSupport.parkNanos(until - System.nanoTime()); // each publish wakes this thread early
        }
    }

    /** The likeliest reason why no confirm is coming. */
    String trouble() {
        return trouble;
    }

    void close() {
        closed = true;
        connection.abort(1_000);
        stopIoThread();
    }

    private Connection watched(Connection fresh) {
        trouble = SILENT;
        fresh.addBlockedListener(reason -> trouble = "an alarm blocks publishing: " + reason, () -> trouble = SILENT);
        return fresh;
    }

    private void stopIoThread() {
        ioThread.shutdownGracefully(0, 1, SECONDS).awaitUninterruptibly(2, SECONDS);
    }
}
