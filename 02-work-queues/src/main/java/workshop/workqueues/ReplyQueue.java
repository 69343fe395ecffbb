package workshop.workqueues;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.Delivery;
import com.rabbitmq.client.impl.recovery.AutorecoveringConnection;
import java.io.IOException;
import java.util.function.Consumer;
import workshop.common.Subscription;

/**
 * One caller's own queue for replies. The broker names it, and after a reconnect gives it a new name. A fixed name
 * would stay locked by the old connection for as long as the broker believes that one to be alive.
 */
public final class ReplyQueue {
    private final Subscription subscription;
    private volatile String name;

    /** Calls {@code onNewName} after each reconnect: the replies that were sent to the old name are lost. */
    public ReplyQueue(Connection connection, Consumer<Delivery> onReply, Runnable onNewName) throws IOException {
        Channel channel = connection.createChannel();
        name = Stock.declareExclusive(channel, "");
        if (connection instanceof AutorecoveringConnection recovering) {
            recovering.addQueueRecoveryListener((oldName, newName) -> {
                if (oldName.equals(name)) {
                    name = newName;
                    onNewName.run();
                }
            });
        }
        subscription = new Subscription(channel, (consumerTag, reply) -> onReply.accept(reply));
        // An ack would protect nothing here: the queue ends with this connection.
        channel.basicConsume(name, /* autoAck= */ true, subscription);
    }

    /** What to put in a request's {@code replyTo} now. */
    public String name() {
        return name;
    }

    /** Throws, with the cause, if no reply can ever arrive again. */
    public void requireOpen() throws IOException {
        if (subscription.ended().isDone()) {
            subscription.ended().join(); // throws the cause, such as a deleted queue
            throw new IOException("The channel for replies has been closed.");
        }
    }
}
