package workshop.common;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.rabbitmq.client.Address;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.SingleThreadIoEventLoop;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.nio.NioIoHandler;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import javax.net.ssl.SSLException;
import org.slf4j.LoggerFactory;

/**
 * The connection of a {@link ConfirmedPublisher}, reopened on any node that answers. It runs on Netty, which merges
 * the writes of a burst and, unlike a blocking socket, can be closed while the broker is not reading.
 */
final class PublisherConnection {
    private static final String SILENT = "the broker did not answer in time";
    /** The client waits for room holding a lock that its I/O thread needs. So it sees no limit, and we keep one. */
    private static final WriteBufferWaterMark NO_LIMIT = new WriteBufferWaterMark(1 << 30, 1 << 30);

    private final EventLoop io;
    private final List<Address> addresses;
    private final String name;
    private final ConnectionFactory factory;
    private volatile Connection connection;
    private volatile BooleanSupplier hasRoom = () -> true;
    private volatile String trouble = SILENT;
    private int failures;

    PublisherConnection(Broker broker, String name) {
        this.name = name;
        addresses = broker.addresses();
        io = new SingleThreadIoEventLoop(null, new DefaultThreadFactory(name + " I/O"), NioIoHandler.newFactory());
        factory = broker.factory();
        factory.setChannelRpcTimeout(5_000);
        var netty = factory.netty().eventLoopGroup(io);
        netty.bootstrapCustomizer(setup -> setup.option(ChannelOption.WRITE_BUFFER_WATER_MARK, NO_LIMIT)
                .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, factory.getConnectionTimeout()));
        netty.channelCustomizer(socket -> hasRoom = () -> NO_LIMIT.high() - socket.bytesBeforeUnwritable() < 1 << 20);
        try {
            if (factory.isSSL()) { // amqps: Netty needs TLS settings of its own
                var tls = SslContextBuilder.forClient().endpointIdentificationAlgorithm("HTTPS");
                netty.sslContext(tls.build());
            }
            connection = watched(broker.connect(factory, addresses, name));
        } catch (SSLException | RuntimeException e) {
            var unused = io.shutdownGracefully(0, 1, SECONDS);
            throw e instanceof RuntimeException unchecked ? unchecked : Diagnosis.ofConnecting(e, broker);
        }
    }

    Channel openChannel() throws IOException, TimeoutException {
        if (!connection.isOpen()) {
            Collections.rotate(addresses, -1); // they are tried in order, and the first may be the one that hangs
            connection = watched(factory.newConnection(addresses, name));
        }
        Channel channel = connection.createChannel();
        failures = 0;
        return channel;
    }

    /** Drops the connection, and says how many milliseconds to back off before the next attempt. */
    long failed(Exception cause) {
        String why = Diagnosis.brokerSaid(cause).orElse(Diagnosis.rootMessage(cause));
        trouble = "no connection to " + addresses + ": " + why;
        if (failures == 0) {
            LoggerFactory.getLogger(getClass()).warn("Lost the connection to RabbitMQ; reconnecting, then resending");
        }
        connection.abort(100);
        return Settings.backOffMillis(failures++);
    }

    /** False while a megabyte waits to be written, as under an alarm. */
    boolean hasRoom() {
        return hasRoom.getAsBoolean();
    }

    interface Job {
        void run() throws IOException;
    }

    /** Returns when the job is done, and throws what it threw. */
    void onIoThread(Job job) {
        io.submit(() -> {
                    job.run();
                    return null;
                })
                .syncUninterruptibly();
    }

    boolean isIoThread() {
        return io.inEventLoop();
    }

    /** The likeliest reason why no confirm is coming. */
    String trouble() {
        return trouble;
    }

    void close() {
        connection.abort(1_000);
        io.shutdownGracefully(0, 1, SECONDS).awaitUninterruptibly(10, SECONDS);
    }

    private Connection watched(Connection fresh) {
        trouble = SILENT;
        fresh.addBlockedListener(reason -> trouble = "an alarm blocks publishing: " + reason, () -> trouble = SILENT);
        return fresh;
    }
}
