package workshop.lab.journal;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * What the links saw and the faults that struck, as numbered events. It keeps the newest {@link #EVENTS_KEPT}; its counts
 * cover all. Thread-safe.
 */
public final class Journal {
    public static final int EVENTS_KEPT = 20_000;

    private final long began = System.nanoTime();
    private final Deque<Event> events = new ArrayDeque<>();
    private final long[] counts = new long[Kind.values().length];
    private Consumer<Event> listener = event -> {};
    private long lastNumber;
    private long unacked;
    private int clients;

    /** From now on the listener gets each event, in order, as it is recorded. It holds up the link, so it must be quick. */
    public synchronized void addListener(Consumer<Event> added) {
        listener = listener.andThen(added);
    }

    /** Numbers an event from a {@link Conversation}. */
    @SuppressWarnings("EnumOrdinal") // an index that is never stored
    public synchronized void record(Event event, boolean swallowed) {
        event.number = ++lastNumber;
        event.nanos = nanos();
        event.swallowed = swallowed;
        if (events.size() == EVENTS_KEPT) {
            events.removeFirst();
        }
        events.addLast(event);
        long arrived = swallowed ? 0 : event.count();
        counts[event.kind().ordinal()] += arrived;
        switch (event.kind()) {
            case DELIVER -> unacked++;
            case ACK, REJECT, REQUEUE -> unacked -= arrived;
            default -> {}
        }
        listener.accept(event);
    }

    /** Records a fault, in words such as "the link is cut". */
    public void fault(String text) {
        write(Kind.FAULT, "", text);
    }

    public void serverChanged(String server, ServerChange change) {
        Event event = new Event(Kind.FAULT);
        event.server = server;
        event.serverChange = change;
        event.text = server + " " + change.words;
        record(event, /* swallowed= */ false);
    }

    /** The time since it began. */
    public long nanos() {
        return System.nanoTime() - began;
    }

    /** Records what the wire cannot show about the message with that id or text, such as "the work on task 7 fails". */
    public void note(String message, String text) {
        write(Kind.NOTE, message, text);
    }

    /** How many events of that kind have got through. Swallowed ones do not count. */
    @SuppressWarnings("EnumOrdinal")
    public synchronized int count(Kind kind) {
        return Math.toIntExact(counts[kind.ordinal()]);
    }

    /** Deliveries that RabbitMQ has sent, and that are neither settled nor taken back yet. */
    public synchronized int unacked() {
        return Math.toIntExact(unacked);
    }

    public synchronized int openConnections() {
        return count(Kind.CONNECT) - count(Kind.CLOSE);
    }

    /** The events that are kept, oldest first. */
    public synchronized List<Event> events() {
        return List.copyOf(events);
    }

    /** Those of them that match, swallowed ones included. */
    public List<Event> events(Predicate<Event> wanted) {
        return events().stream().filter(wanted).toList();
    }

    /** Drops the events so far, so that a new round has a story of its own. Numbers and counts go on. */
    public synchronized void forgetEvents() {
        events.clear();
    }

    synchronized int nextClientNumber() {
        return ++clients;
    }

    private void write(Kind kind, String subject, String text) {
        Event event = new Event(kind);
        event.subject = subject;
        event.text = text;
        record(event, /* swallowed= */ false);
    }
}
