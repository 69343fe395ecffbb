package workshop.deadletter;

import static workshop.lab.Require.require;
import static workshop.lab.journal.Kind.ACK;
import static workshop.lab.journal.Kind.CONFIRM;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import workshop.lab.Sandbox;
import workshop.lab.answer.Failure;
import workshop.lab.answer.LongText;
import workshop.lab.journal.Event;

/** The work of exercise 06.1: it packs some orders, fails once for some, and always for others. */
final class PackingTable implements AutoCloseable {
    static final List<String> ORDERS =
            List.of("order 1", "order 2", "order 3", "order 4", "order 5 for Zoë", "order 6", "order 7", "order 8 ");
    static final List<String> POISON = List.of("order 2", "order 3");
    static final List<String> WITHOUT_ID = List.of("order 3", "order 4");
    static final String OUT_OF_STACK = "order 9";
    static final String NO_ROOM_FOR_A_COPY = "order 10";
    static final String NO_CONFIRM_FOR_A_COPY = "order 11";
    static final String INTERRUPTED = "order 12";
    private static final List<String> FAILS_ONCE = List.of(
            "order 4",
            "order 5 for Zoë",
            "order 6",
            "order 7",
            "order 8 ",
            NO_ROOM_FOR_A_COPY,
            NO_CONFIRM_FOR_A_COPY,
            INTERRUPTED,
            LongText.NAME);
    private static final String PACKED = "pack succeeds for ";

    final List<String> packed = new CopyOnWriteArrayList<>();
    private final Map<String, Integer> tries = new ConcurrentHashMap<>();
    private final Map<String, Failure> otherPoison = new ConcurrentHashMap<>();
    private final Map<String, Failure> hiccups = new ConcurrentHashMap<>();
    private final Set<String> failsNext = ConcurrentHashMap.newKeySet();
    private final Sandbox lab;
    private volatile boolean verdictIsIn;

    PackingTable(Sandbox lab) {
        this.lab = lab;
        failsNext.addAll(FAILS_ONCE);
    }

    void failOnce(String order) {
        failsNext.add(order);
    }

    void failOnce(String order, Failure failure) {
        hiccups.put(order, failure);
    }

    void failAlways(String order, Failure failure) {
        otherPoison.put(order, failure);
    }

    void pack(String text) {
        String order = LongText.brief(text);
        if (verdictIsIn) {
            return; // which ends a loop in the answer
        }
        tries.merge(order, 1, Integer::sum);
        Failure failure = hiccups.containsKey(order) && tries(order) == 1 ? hiccups.get(order) : otherPoison.get(order);
        if (failure != null) {
            lab.journal().note(order, "pack throws " + failure + " for \"" + order + '"');
            failure.raise();
        }
        if (POISON.contains(order) || order.equals(OUT_OF_STACK) || failsNext.remove(order)) {
            lab.journal().note(order, "pack throws for \"" + order + '"');
            fail(order);
        }
        lab.journal().note(order, PACKED + '"' + order + '"');
        packed.add(order);
    }

    private static void fail(String order) {
        switch (order) {
            case "order 4" -> throw new UncheckedIOException(new IOException("the label printer is busy"));
            case "order 3" -> throw new NoSuchElementException();
            case OUT_OF_STACK -> throw new StackOverflowError("a box in a box in a box");
            default -> throw new IllegalStateException("the tape jammed");
        }
    }

    void forgetTries(String order) {
        tries.remove(order);
    }

    int tries(String order) {
        return tries.getOrDefault(order, 0);
    }

    /** A crash can come right after any ack. By then the order must be packed, or the broker must have a copy. */
    void requireEveryAckIsSafe() {
        List<Event> events = lab.journal().events();
        for (String order : packed) {
            require(
                    ORDERS.contains(order)
                            || FAILS_ONCE.contains(order)
                            || hiccups.containsKey(order)
                            || order.isEmpty(),
                    "pack got '" + order + "', which is not the UTF-8 text of an order, exactly as it was sent.");
        }
        for (Event ack : events.stream().filter(ACK).toList()) {
            if (ack.message() != null) {
                String order = LongText.brief(ack.message());
                List<Event> soFar = events.stream()
                        .filter(event -> event.number() <= ack.number() && event.isAbout(order))
                        .toList();
                require(
                        (order.isEmpty() && packed.contains(order))
                                || soFar.stream().anyMatch(event -> event.text().startsWith(PACKED))
                                || soFar.stream()
                                                .filter(CONFIRM.and(confirm -> !confirm.isSwallowed()))
                                                .count()
                                        >= soFar.stream().filter(ACK).count(),
                        "The packer acked " + order + " when it was not packed, and RabbitMQ had confirmed no copy.\n"
                                + "An ack throws a message away. A reject without requeue dead-letters it.");
            }
        }
    }

    @Override
    public void close() {
        verdictIsIn = true;
    }
}
