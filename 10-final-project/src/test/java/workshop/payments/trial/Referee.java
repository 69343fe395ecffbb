package workshop.payments.trial;

import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import workshop.lab.journal.Event;
import workshop.lab.journal.Message;
import workshop.payments.shop.Books;
import workshop.payments.shop.Purchase;

/** Knows each order, the stage that is being played, and the first rule that was broken. Thread-safe. */
final class Referee {
    static final int FEWEST_TRIES = 4;
    static final int MOST_TRIES = 8;

    /** What the README promises of the provider. */
    static final int LATEST_ANSWER_MILLIS = 1_500;

    /** How often a time is measured again before it fails a service, on a machine that is not busy. */
    static final int EXTRA_ROUNDS = 3;

    private static final Pattern ORDER_ID = Pattern.compile("(order|ORDER)-\\d+");

    final Books books = new Books();

    /** Stage 6's faults cause more deliveries and tries than the service has chosen to make. */
    volatile boolean stormy;

    volatile int stage = 1;
    private final Collection<Fate> fates = new ConcurrentLinkedQueue<>();
    private final Map<String, Fate> byId = new ConcurrentHashMap<>();
    private final Map<Integer, Fate> byChecksum = new ConcurrentHashMap<>();
    private final AtomicReference<String> breach = new AtomicReference<>();

    Fate follow(Purchase order) {
        Fate fate = new Fate(order, books);
        books.expect(order);
        byId.put(order.id(), fate);
        byChecksum.put(Message.checksumOf(order.body()), fate);
        fates.add(fate);
        return fate;
    }

    /** In the order in which they were made. */
    Collection<Fate> fates() {
        return fates;
    }

    Optional<Fate> withId(String id) {
        return Optional.ofNullable(byId.get(id));
    }

    Optional<Fate> withBody(byte[] body) {
        return Optional.ofNullable(byChecksum.get(Message.checksumOf(body)));
    }

    /** The order that a message is a copy of, or a receipt for. */
    Optional<Fate> behind(Message message) {
        return Optional.ofNullable(byChecksum.get(message.checksum()))
                .or(() -> namedIn(message.text() + " " + message.name()));
    }

    boolean isFor(Fate order, Event event) {
        return event.message() != null && behind(event.message()).equals(Optional.of(order));
    }

    private Optional<Fate> namedIn(String text) {
        Matcher id = ORDER_ID.matcher(text);
        return id.find() ? withId(id.group()) : Optional.empty();
    }

    void fail(Fate fate, String cause) {
        fail(fate.withBooks(cause));
    }

    void fail(String cause) {
        breach.compareAndSet(null, cause);
    }

    void throwIfBroken() {
        if (breach.get() != null) {
            throw new AssertionError(breach.get());
        }
    }
}
