package workshop.common;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Return;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import workshop.common.Outcome.Status;

/**
 * The bookkeeping of {@link ConfirmedPublisher}: each message is waiting, in flight, or gone from here with its
 * outcome. Methods return the messages that they settled, for the caller to complete outside this lock.
 */
final class Unconfirmed {
    private static final Outcome NACKED = new Outcome(Status.REFUSED, "a queue is full or unavailable");

    static final class Message {
        final String exchange;
        final String routingKey;
        final AMQP.BasicProperties properties;
        final byte[] body;
        final long deadline;
        final CompletableFuture<Outcome> future = new CompletableFuture<>();
        Outcome outcome = Outcome.CONFIRMED;
        CompletableFuture<?> safeToSend = NewQueueGuard.NO_WAIT;
        boolean takesRoom; // in the window
        boolean suspect; // the broker hung up while it was in flight: resend it alone, to see if it is to blame

        Message(String exchange, String routingKey, AMQP.BasicProperties properties, byte[] body, long deadline) {
            this.exchange = exchange;
            this.routingKey = routingKey;
            this.properties = properties;
            this.body = body;
            this.deadline = deadline;
        }
    }

    private final ArrayDeque<Message> waiting = new ArrayDeque<>();
    private final TreeMap<Long, Message> inFlight = new TreeMap<>();
    /** For each message name that has come back, oldest first: the last sequence number sent by then. */
    private final LinkedHashMap<String, Long> returns = new LinkedHashMap<>();

    private int channel; // sequence numbers restart on each channel, so an answer counts only if it names this one
    private long sequence;
    private boolean sendingAlone;
    private boolean lostTrack; // a message expired in flight, and may yet be the one that closes this channel
    private boolean closed;

    synchronized boolean add(Message message) {
        return !closed && waiting.add(message);
    }

    synchronized void close() {
        closed = true;
    }

    synchronized boolean isDone() {
        return closed && waiting.isEmpty() && inFlight.isEmpty();
    }

    synchronized boolean hasWaiting() {
        return !waiting.isEmpty();
    }

    /** Nothing waits, but several messages are in flight, so more are likely to come. */
    synchronized boolean ranDryUnderLoad() {
        return waiting.isEmpty() && inFlight.size() > 1;
    }

    synchronized int channel() {
        return channel;
    }

    /** The next message to send, now counted as in flight, or null if there is none to send yet. */
    synchronized @Nullable Message next() {
        Message message = waiting.peek();
        if (message == null || (!inFlight.isEmpty() && (sendingAlone || message.suspect))) {
            return null;
        }
        sendingAlone = message.suspect;
        inFlight.put(++sequence, waiting.remove());
        return message;
    }

    /** The client could not encode the message that {@link #next} just gave, so the broker never counted it. */
    synchronized List<Message> notEncoded(String reason) {
        sendingAlone = false;
        return settle(inFlight.tailMap(sequence--).values(), new Outcome(Status.REFUSED, reason));
    }

    /** A return carries no sequence number, so it counts for every message in flight with its exchange, key and id. */
    synchronized void returned(int from, Return back) {
        if (from == channel) {
            String name = name(back.getExchange(), back.getRoutingKey(), back.getProperties());
            returns.remove(name); // so that it goes to the end
            returns.put(name, sequence);
        }
    }

    /** A message that came back is acked too, after its return. */
    synchronized List<Message> answered(int from, long upTo, boolean multiple, boolean ack) {
        if (from != channel) {
            return List.of();
        }
        Map<Long, Message> covered = inFlight.subMap(multiple ? 0 : upTo, true, upTo, true);
        covered.forEach((number, message) -> message.outcome = ack ? outcomeOfAck(number, message) : NACKED);
        List<Message> settled = new ArrayList<>(covered.values());
        covered.clear();
        long oldestInFlight = inFlight.isEmpty() ? Long.MAX_VALUE : inFlight.firstKey();
        for (var oldest = returns.values().iterator(); oldest.hasNext() && oldest.next() < oldestInFlight; ) {
            oldest.remove();
        }
        return settled;
    }

    private Outcome outcomeOfAck(long number, Message message) {
        if (returns.isEmpty()
                || returns.getOrDefault(name(message.exchange, message.routingKey, message.properties), 0L) < number) {
            return Outcome.CONFIRMED;
        }
        String why = "no queue takes '" + message.routingKey + "' from '" + message.exchange + "'";
        return new Outcome(Status.UNROUTABLE, why);
    }

    /** Queues what was in flight to be sent again, in order. A refusal says that one of them closed the channel. */
    synchronized List<Message> channelLost(@Nullable String refusal) {
        List<Message> settled = refusal != null && sendingAlone && !lostTrack
                ? settle(inFlight.values(), new Outcome(Status.REFUSED, refusal))
                : List.of();
        for (Message message : inFlight.descendingMap().values()) {
            message.suspect |= refusal != null;
            waiting.addFirst(message);
        }
        inFlight.clear();
        returns.clear();
        lostTrack = false;
        sequence = 0;
        channel++;
        return settled;
    }

    /** Gives up on every message whose deadline is not after {@code now}. */
    synchronized List<Message> expire(long now, String reason) {
        List<Message> overdue = new ArrayList<>();
        Predicate<Message> collect = message -> message.deadline - now <= 0 && overdue.add(message);
        lostTrack |= inFlight.values().removeIf(collect);
        waiting.removeIf(collect);
        return settle(overdue, new Outcome(Status.UNKNOWN, reason));
    }

    /** Takes the messages out of their collection. */
    private static List<Message> settle(Collection<Message> messages, Outcome outcome) {
        List<Message> settled = new ArrayList<>(messages);
        messages.clear();
        settled.forEach(message -> message.outcome = outcome);
        return settled;
    }

    /** Goes through UTF-8 and back as on the wire, where a character that is not valid becomes a question mark. */
    private static String name(String exchange, String routingKey, AMQP.BasicProperties properties) {
        return new String((exchange + '\0' + routingKey + '\0' + properties.getMessageId()).getBytes(UTF_8), UTF_8);
    }
}
