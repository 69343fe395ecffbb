package workshop.deadletter.parking;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ShutdownSignalException;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Publishes one message at a time, with a confirm. Unlike ConfirmedPublisher, it adds no id and no delivery mode. */
final class Sender {
    private static final int CONFIRM_MILLIS = 30_000;

    private final Connection connection;
    private final AtomicBoolean returned = new AtomicBoolean();
    private final AtomicBoolean nacked = new AtomicBoolean();
    private @Nullable Channel channel;

    Sender(Connection connection) {
        this.connection = connection;
    }

    /** Empty once the queue has the message; otherwise why it has not. Throws if the connection fails. */
    Optional<String> send(String queue, Content content) throws IOException, InterruptedException, TimeoutException {
        Channel open = openChannel();
        returned.set(false);
        nacked.set(false);
        try {
            open.basicPublish("", queue, /* mandatory= */ true, content.properties(), content.body());
            if (!open.waitForConfirms(CONFIRM_MILLIS) || nacked.get()) {
                return Optional.of("the queue '" + queue + "' is full or unavailable");
            }
            return returned.get() ? Optional.of("there is no queue '" + queue + "'") : Optional.empty();
        } catch (IllegalArgumentException notEncoded) {
            open.abort(); // the client has counted this publish and the broker has not, so confirms would not match
            return Optional.of(String.valueOf(notEncoded.getMessage()));
        } catch (ShutdownSignalException refused) {
            if (refused.isHardError()) {
                throw refused;
            }
            return Optional.of(String.valueOf(refused.getMessage()));
        }
    }

    /** Throws if this user may not publish, and waits if an alarm blocks it. The empty message reaches no queue. */
    void checkThatPublishingWorks() throws IOException, InterruptedException, TimeoutException {
        Channel open = openChannel();
        open.basicPublish("", /* routingKey= */ "", /* props= */ null, new byte[0]);
        open.waitForConfirmsOrDie(CONFIRM_MILLIS);
    }

    private Channel openChannel() throws IOException {
        if (channel == null || !channel.isOpen()) {
            channel = connection.createChannel();
            channel.addReturnListener(back -> returned.set(true));
            // waitForConfirms can miss a nack that arrives just as it is called. A listener cannot.
            channel.addConfirmListener((tag, multiple) -> {}, (tag, multiple) -> nacked.set(true));
            channel.confirmSelect();
        }
        return channel;
    }
}
