package workshop.lab.journal;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Method;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns the commands of one connection into events. Each direction may call it from a thread of its own. */
public final class Conversation {
    private final Journal journal;
    private final Map<Integer, ChannelState> channels = new HashMap<>();
    private Client client;
    private boolean open;
    private boolean over;
    private boolean undecoded;

    public Conversation(Journal journal) {
        this.journal = journal;
        int number = journal.nextClientNumber();
        client = new Client(number, "connection " + number, "", /* countsNacks= */ true);
    }

    public synchronized Client client() {
        return client;
    }

    /** The events that a command amounts to. Pass each to {@link #record}, once it is known whether it gets through. */
    public synchronized List<Event> interpret(Command command, boolean fromClient) {
        List<Event> events = command.channel() == 0
                ? onConnection(command.method(), fromClient)
                : channel(command.channel()).interpret(command, fromClient);
        for (Event event : events) {
            event.client = client;
            event.fromClient = fromClient && event.method != null;
        }
        return events;
    }

    public void record(Event event, boolean swallowed) {
        boolean lost = swallowed && event.method != null; // only what was sent can be lost
        if (lost) {
            undo(event);
        }
        journal.record(event, lost);
    }

    /** Whether RabbitMQ has been asked to open it, and neither side to close it. */
    public synchronized boolean isOpen() {
        return open && !undecoded;
    }

    /** Whether both sides have agreed to close it. */
    public synchronized boolean isOver() {
        return over;
    }

    /** Records, once, that the rest of the connection passes through unread. */
    public synchronized void undecoded(String why) {
        if (!undecoded) {
            undecoded = true;
            Event event = new Event(Kind.UNDECODED);
            event.text = why;
            recordNow(List.of(event));
        }
    }

    /** The sockets are closed. */
    public synchronized void end() {
        recordNow(close(null));
        recordNow(endChannels());
    }

    private List<Event> onConnection(Method method, boolean fromClient) {
        if (method instanceof AMQP.Connection.Start greeting) {
            String version = String.valueOf(greeting.getServerProperties().get("version"));
            client = new Client(client.number(), client.name(), "", version.matches("([0-3]|4\\.[0-2])\\..*"));
        } else if (method instanceof AMQP.Connection.StartOk start) { // it holds the password, so it goes no further
            Object name = start.getClientProperties().get("connection_name");
            client = name == null ? client : new Client(client.number(), name.toString(), "", client.countsNacks());
        } else if (method instanceof AMQP.Connection.Open request) {
            client = new Client(client.number(), client.name(), request.getVirtualHost(), client.countsNacks());
            open = true;
            return event(Kind.CONNECT, method);
        } else if (method instanceof AMQP.Connection.Close) {
            return close(method);
        } else if (method instanceof AMQP.Connection.CloseOk) {
            over = true;
            List<Event> events = new ArrayList<>(fromClient ? List.of() : close(null));
            events.addAll(endChannels());
            return events;
        } else if (method instanceof AMQP.Connection.Blocked) {
            return event(Kind.BLOCKED, method);
        } else if (method instanceof AMQP.Connection.Unblocked) {
            return event(Kind.UNBLOCKED, method);
        }
        return List.of();
    }

    /** The other side never got it, so the connection or the delivery stays as it was. */
    private synchronized void undo(Event lost) {
        switch (lost.kind()) {
            case CONNECT -> open = false;
            case CLOSE -> open = true;
            case ACK, REJECT -> channel(lost.channel()).unsettle(lost);
            default -> {}
        }
    }

    private List<Event> close(@Nullable Method method) {
        boolean wasOpen = open;
        open = false;
        return wasOpen ? event(Kind.CLOSE, method) : List.of();
    }

    private List<Event> endChannels() {
        return channels.values().stream()
                .flatMap(channel -> channel.takeBackDeliveries().stream())
                .toList();
    }

    private ChannelState channel(int number) {
        return channels.computeIfAbsent(number, ChannelState::new);
    }

    private void recordNow(List<Event> events) {
        for (Event event : events) {
            event.client = client;
            journal.record(event, /* swallowed= */ false);
        }
    }

    private static List<Event> event(Kind kind, @Nullable Method method) {
        Event event = new Event(kind);
        event.method = method;
        return List.of(event);
    }
}
