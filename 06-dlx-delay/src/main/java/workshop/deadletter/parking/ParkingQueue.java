package workshop.deadletter.parking;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.GetResponse;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import workshop.common.Broker;

/**
 * One pass over a parking queue. A queue cannot be browsed: to see a message, we must take it. Each message that is
 * taken is then either sent back to its origin or kept. {@link Keeper} does the keeping.
 */
public final class ParkingQueue implements AutoCloseable {
    private final String name;
    private final String user;
    private final Connection connection;
    private final Channel channel;
    private final Sender sender;
    private final Keeper keeper;
    private volatile boolean stopped;
    private long left;

    /** Get the limit from {@link DeliveryLimit#of}. */
    public ParkingQueue(Broker broker, String name, int deliveryLimit)
            throws IOException, InterruptedException, TimeoutException {
        this.name = name;
        user = broker.factory().getUsername();
        connection = broker.connectPublisher("parked " + name);
        try {
            channel = connection.createChannel();
            // No more than are here now: one that fails again comes straight back, and the pass would never end.
            left = channel.messageCount(name);
            sender = new Sender(connection);
            keeper = new Keeper(name, deliveryLimit, user, channel, sender);
            if (deliveryLimit != DeliveryLimit.NONE && left > 0) {
                sender.checkThatPublishingWorks(); // before we take a message that we could not keep
            }
        } catch (Exception e) {
            connection.abort(1_000);
            throw e;
        }
    }

    /** How many messages this pass has still to take. */
    public long left() {
        return left;
    }

    /** Ends the pass after the message in hand. Any thread may call it. */
    public void stop() {
        stopped = true;
    }

    @Nullable
    ParkedMessage take() throws IOException {
        GetResponse taken = left > 0 && !stopped ? channel.basicGet(name, /* autoAck= */ false) : null;
        if (taken == null) {
            return null;
        }
        left--;
        String version = String.valueOf(connection.getServerProperties().get("version"));
        return new ParkedMessage(name, taken, version);
    }

    /** Leaves the message parked. Returns what the user must know about that, if anything. */
    Optional<String> keep(ParkedMessage message) throws IOException, InterruptedException, TimeoutException {
        return keeper.keep(message);
    }

    /** Sends it to its origin with a fresh count of attempts, then acks it. Empty, or why it could not be sent. */
    Optional<String> sendBack(ParkedMessage message) throws IOException, InterruptedException, TimeoutException {
        Optional<String> origin = message.origin();
        if (origin.isEmpty()) {
            return Optional.of("its headers name no queue that it came from");
        }
        Optional<String> refusal =
                sender.send(origin.get(), message.copy(Copies.freshHeaders(message.properties), user));
        if (refusal.isEmpty()) {
            channel.basicAck(message.tag, /* multiple= */ false);
        }
        return refusal;
    }

    /** What a copy of the message would not have as the original has it, if anything. */
    Optional<String> changesInCopy(ParkedMessage message) {
        return message.changesInCopy(user);
    }

    /** The broker takes back every message that was not acked. */
    @Override
    public void close() throws IOException, TimeoutException {
        try (connection) {
            if (channel.isOpen()) {
                channel.close(); // waits until the broker has seen our acks
            }
        }
    }
}
