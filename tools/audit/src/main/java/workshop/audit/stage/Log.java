package workshop.audit.stage;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import workshop.lab.journal.Event;
import workshop.lab.journal.Kind;

/** All events of one run from its start, where a journal keeps only the newest. Repeated polls are left out. */
public final class Log {
    private static final int MOST_EVENTS = 30_000;
    private static final long MOST_BYTES = 256L * 1_024 * 1_024;

    private final List<Event> events = new ArrayList<>();
    private final Set<String> justPolled = new HashSet<>();
    private long bytes;

    synchronized void add(Event event) {
        if (isFull() && event.client() != null) {
            return;
        } else if (event.kind() != Kind.GET) {
            justPolled.clear();
        } else if (!justPolled.add(event.queue())) {
            return;
        }
        events.add(event);
        if (event.kind() == Kind.PUBLISH) {
            bytes += Messages.of(event).size();
        }
    }

    /** If so, it takes no more from the wire, and the run is judged by what it has shown so far. */
    public synchronized boolean isFull() {
        return events.size() >= MOST_EVENTS || bytes >= MOST_BYTES;
    }

    /** As it is now. */
    public synchronized Log copy() {
        Log copy = new Log();
        events.forEach(copy::add);
        return copy;
    }

    /** Swallowed ones included. */
    public synchronized List<Event> all(Predicate<Event> wanted) {
        return events.stream().filter(wanted).toList();
    }

    public synchronized Optional<Event> first(Predicate<Event> wanted) {
        return events.stream().filter(wanted).findFirst();
    }

    public boolean has(Predicate<Event> wanted) {
        return first(wanted).isPresent();
    }

    /** How many got through to the other side. */
    public int count(Predicate<Event> wanted) {
        return (int) all(wanted.and(event -> !event.isSwallowed())).stream()
                .mapToLong(Event::count)
                .sum();
    }

    /** Matches what is recorded from now on. */
    public synchronized Predicate<Event> fromNow() {
        return events.isEmpty() ? event -> true : after(events.get(events.size() - 1));
    }

    public static Predicate<Event> after(Event earlier) {
        return event -> event.number() > earlier.number();
    }
}
