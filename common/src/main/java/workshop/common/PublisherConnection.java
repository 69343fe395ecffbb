package workshop.common;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.rabbitmq.client.Address;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.TrafficListener;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;

/** The connection of a {@link ConfirmedPublisher}, reopened on any node that answers. */
final class PublisherConnection {
    private static final String SILENT = "the broker did not answer in time";

    private final List<Address> addresses;
    private final String name;
    private final Settings factory;
    private final CompletableFuture<Boolean> closed = new CompletableFuture<>();
    private Connection connection;
    private final AtomicInteger failures = new AtomicInteger(); // since the broker last answered
    volatile BurstSocket socket;
    /** The likeliest reason why no confirm is coming. */
    volatile String trouble = SILENT;

    @SuppressWarnings("NullAway.Init") // connecting sets the socket
    PublisherConnection(Broker broker, String name) {
        this.name = name;
        addresses = broker.addresses();
        factory = (Settings) broker.factory();
        factory.setChannelRpcTimeout(5_000);
        factory.setTrafficListener(TrafficListener.NO_OP); // the publisher asks the NewQueueGuard itself
        factory.transport = connected -> socket = new BurstSocket(connected);
        connection = watched(broker.connect(factory, addresses, name));
    }

    Channel openChannel() throws IOException, TimeoutException {
        if (!connection.isOpen()) {
            Collections.rotate(addresses, -1); // they are tried in order, and the first may be the one that hangs
            connection = watched(factory.newConnection(addresses, name));
        }
        Channel channel = connection.createChannel();
        channel.addConfirmListener((upTo, multiple) -> failures.set(0), (upTo, multiple) -> failures.set(0));
        return channel;
    }

    /** Says how many milliseconds to back off. Drops the connection, unless the broker only refused a message. */
    long failed(Throwable cause, boolean aMessageIsToBlame) {
        if (aMessageIsToBlame) {
            failures.set(0);
        }
        if (Diagnosis.refusal(cause) != null && connection.isOpen()) {
            return 0;
        }
        trouble = "no connection to " + addresses + ": " + Diagnosis.detail(cause);
        ((ClientErrors) factory.getExceptionHandler()).warn("Reconnecting to RabbitMQ, then resending", cause);
        socket.close();
        connection.abort(100);
        return Outage.backOffMillis(failures.getAndIncrement());
    }

    void close() {
        connection.abort(1_000);
        closed.complete(true);
    }

    /** Under an alarm, the thread that should call {@link #close} may be stuck in a write. */
    void cutUnlessClosedSoon() {
        closed.completeOnTimeout(false, 1, SECONDS).join();
        socket.close();
    }

    private Connection watched(Connection fresh) {
        trouble = SILENT;
        fresh.addBlockedListener(reason -> trouble = "an alarm blocks publishing: " + reason, () -> trouble = SILENT);
        return fresh;
    }
}
