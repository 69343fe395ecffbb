package workshop.view.scene;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import workshop.view.scene.Lives.Fingerprint;

/** A queue and what it holds. It knows up to 1,000 of its messages one by one, and only counts the others. */
final class Queue implements Box.Source {
    private static final int KNOWN_AT_MOST = 1_000;
    private static final int USUAL_DELIVERY_LIMIT = 20;

    final String vhost;
    final String name;
    final Deque<Copy> known = new ArrayDeque<>();
    private final String id;
    Settings settings;
    boolean autoDelete;
    /** The number of the connection that an exclusive queue belongs to, or 0. */
    int owner;
    /** The node that leads it or holds it. */
    String node = "";

    boolean inCluster;
    long others;
    long unacked;
    int consumers;
    /** When a message last came or went. */
    long lastMove;
    /** How many deliveries were of messages that were never seen to arrive. */
    long surprises;

    Queue(String vhost, String name, Settings settings) {
        this.vhost = vhost;
        this.name = name;
        this.settings = settings;
        id = Box.id("queue", vhost, name);
    }

    String type() {
        return Objects.requireNonNullElse(settings.text("queue-type"), "classic");
    }

    /** Reading takes nothing out of a stream. */
    boolean isStream() {
        return type().equals("stream");
    }

    boolean isReplyTo() {
        return name.equals(Topology.REPLY_TO);
    }

    long ready() {
        return known.size() + others;
    }

    void add(Copy copy) {
        if (isReplyTo()) {
            return; // it holds nothing
        }
        if (known.size() < KNOWN_AT_MOST && others < KNOWN_AT_MOST && !isStream()) {
            known.addLast(copy);
        } else {
            others++;
        }
    }

    /** Takes out a message that was delivered. Null if it is none of those known. */
    @Nullable
    Copy take(Fingerprint delivered) {
        for (Iterator<Copy> each = known.iterator(); each.hasNext(); ) {
            Copy copy = each.next();
            if (copy.life().fingerprint.equals(delivered)) {
                each.remove();
                return copy;
            }
        }
        if (others == 0) {
            surprises++;
        } else if (!isStream()) {
            others--;
        }
        return null;
    }

    /** RabbitMQ's own figure wins. If it is lower, the oldest are taken to have left. */
    void correctReady(long ready) {
        while (known.size() > ready) {
            known.removeFirst();
        }
        others = ready - known.size();
    }

    /** When the first message expires, or {@code Long.MAX_VALUE}. Those behind it wait, whatever their own time. */
    long firstExpiry() {
        Copy first = known.peekFirst();
        return first == null
                ? Long.MAX_VALUE
                : LongStream.of(first.timeToLive(), settings.number("message-ttl"))
                        .filter(millis -> millis >= 0)
                        .map(millis -> first.arrived() + MILLISECONDS.toNanos(millis))
                        .min()
                        .orElse(Long.MAX_VALUE);
    }

    boolean isPastDeliveryLimit(Copy copy) {
        long limit = settings.text("delivery-limit") == null ? USUAL_DELIVERY_LIMIT : settings.number("delivery-limit");
        return type().equals("quorum") && limit >= 0 && copy.returns() > limit;
    }

    /** Not with a consumer, which may have taken messages that the journal has yet to show. */
    boolean isSurelyFull() {
        long limit = settings.number("max-length");
        long slack = type().equals("quorum") && refusesWhenFull() ? 1 : 0; // it refuses only once it is over the limit
        return limit >= 0 && consumers == 0 && ready() >= limit + slack;
    }

    boolean refusesWhenFull() {
        return String.valueOf(settings.text("overflow")).startsWith("reject-publish");
    }

    @Override
    public String id() {
        return id;
    }

    @Override
    public Box box() {
        List<String> notes =
                new ArrayList<>(List.of(isReplyTo() ? "direct reply-to" : owner == 0 ? type() : "exclusive"));
        if (inCluster && !node.isEmpty()) {
            notes.add((type().equals("classic") ? "on " : "leader ") + node.replaceFirst("@.*", ""));
        }
        long timeToLive = settings.number("message-ttl");
        if (timeToLive >= 0) {
            notes.add("TTL " + (timeToLive % 1_000 == 0 ? timeToLive / 1_000 + " s" : timeToLive + " ms"));
        }
        if (settings.number("max-length") >= 0) {
            notes.add("max " + settings.number("max-length"));
        }
        Map<String, Long> numbers = Map.of(isStream() ? "stored" : "ready", ready(), "unacked", unacked);
        return new Box("queue", vhost, name, String.join(", ", notes), "", numbers);
    }
}
