package workshop.lab;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.impl.AMQImpl;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.util.concurrent.atomic.AtomicInteger;
import workshop.lab.journal.Conversation;

/** One client's connection through a {@link Link}: two sockets, and the ways in which they can end. */
final class Wire {
    private static final byte[] GOODBYE = goodbye();

    final Link link;
    final Conversation conversation;
    final Direction requests;
    final Direction replies;
    private final Socket client;
    private final Socket server;
    private final AtomicInteger directionsRunning = new AtomicInteger(2);
    /** If so, the end of one socket does not end the other. */
    private volatile boolean oneSided;

    private volatile boolean ending;

    Wire(Link link, Socket client, Socket server) throws IOException {
        this.link = link;
        this.client = client;
        this.server = server;
        conversation = new Conversation(link.journal);
        requests = new Direction(this, /* fromClient= */ true, client, server);
        replies = new Direction(this, /* fromClient= */ false, server, client);
    }

    void start() {
        requests.start();
        replies.start();
    }

    void cut() {
        swallowAll();
        close();
    }

    void cutOnceHandled() {
        requests.catchUp();
        if (!conversation.isOpen() || requests.isSwallowing()) {
            cut();
            return;
        }
        swallowAll();
        requests.catchUp(); // what was let through just before must be written ahead of the goodbye
        ending = true;
        cutClientSide();
        requests.send(GOODBYE);
    }

    void cutClientSide() {
        oneSided = true;
        swallowAll();
        closeQuietly(client);
    }

    void cutServerSide() {
        oneSided = true;
        swallowAll();
        closeQuietly(server);
    }

    void catchUp() {
        requests.catchUp();
        if (ending && !requests.isOwnThread() && !replies.isOwnThread()) {
            Direction.awaitBriefly(() -> !link.wires.contains(this));
        }
    }

    /** Called after each read: RabbitMQ answers a goodbye, and then waits for the socket to close. */
    void closeIfGoodbyeIsAnswered() {
        if (ending && conversation.isOver()) {
            close();
        }
    }

    void directionEnded() {
        if (directionsRunning.decrementAndGet() == 0) {
            close();
            conversation.end();
            link.wires.remove(this);
        } else if (!oneSided) {
            close();
        }
    }

    void close() {
        ending = true;
        closeQuietly(client);
        closeQuietly(server);
    }

    static void closeQuietly(Socket socket) {
        try {
            socket.close();
        } catch (IOException alreadyBroken) {
            // it is closed all the same
        }
    }

    private void swallowAll() {
        requests.swallow();
        replies.swallow();
    }

    private static byte[] goodbye() {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try {
            new AMQImpl.Connection.Close(AMQP.REPLY_SUCCESS, "the link was cut", 0, 0)
                    .toFrame(0)
                    .writeTo(new DataOutputStream(bytes));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }
}
