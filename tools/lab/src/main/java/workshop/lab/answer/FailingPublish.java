package workshop.lab.answer;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Command;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.TrafficListener;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import workshop.lab.journal.Journal;

/** Makes {@code basicPublish} itself throw, on a channel that looked open. A cut link does that only by chance. */
public final class FailingPublish implements TrafficListener {
    private static final int NEVER = Integer.MAX_VALUE;

    private final List<Socket> sockets = new CopyOnWriteArrayList<>();
    private final Journal journal;
    private volatile int socketsBefore = NEVER;

    /** It also works for later clones of this factory. */
    public FailingPublish(Journal journal, ConnectionFactory factory) {
        this.journal = journal;
        factory.setSocketConfigurator(factory.getSocketConfigurator().andThen(sockets::add));
        factory.setTrafficListener(this);
    }

    /** Strikes once: at the first publish after the factory's next connection. */
    public void onTheNextConnection() {
        socketsBefore = sockets.size();
    }

    /** Strikes once: at the next publish, on whichever connection. */
    public void onTheNextPublish() {
        socketsBefore = 0;
    }

    @Override
    public void write(Command command) {
        if (command.getMethod() instanceof AMQP.Basic.Publish && sockets.size() > socketsBefore) {
            socketsBefore = NEVER;
            journal.fault("the connection breaks inside basicPublish, which throws");
            sockets.forEach(FailingPublish::close);
        }
    }

    @Override
    public void read(Command command) {}

    private static void close(Socket socket) {
        try {
            socket.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
