package workshop.common;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Return;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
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
        int places; // how many it holds in the window
        boolean suspect; // it was in flight when the broker closed a channel: resend it alone, to see if it is to blame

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
        message.outcome = Outcome.CONFIRMED;
        inFlight.put(++sequence, waiting.remove());
        return message;
    }

    /** The client could not encode the message that {@link #next} just gave, so the broker never counted it. */
    synchronized List<Message> notEncoded(String reason) {
        sendingAlone = false;
        return settle(inFlight.tailMap(sequence--).values(), new Outcome(Status.REFUSED, reason));
    }

    /** A return comes before its ack, with no sequence number. Twins are all marked, so none is confirmed wrongly. */
    synchronized void returned(int from, Return back) {
        String name = name(back.getExchange(), back.getRoutingKey(), back.getProperties());
        String why = "no queue takes '" + back.getRoutingKey() + "' from '" + back.getExchange() + "'";
        for (Message message : inFlight.values()) {
            if (from == channel && name.equals(name(message.exchange, message.routingKey, message.properties))) {
                message.outcome = new Outcome(Status.UNROUTABLE, why);
            }
        }
    }

    synchronized List<Message> answered(int from, long upTo, boolean multiple, boolean ack) {
        var covered = inFlight.subMap(multiple ? 0 : upTo, true, upTo, true);
        return from == channel ? settle(covered.values(), ack ? null : NACKED) : List.of();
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

    /** Takes the messages out of their collection. With no outcome given, each keeps the one that it has. */
    private static List<Message> settle(Collection<Message> messages, @Nullable Outcome outcome) {
        List<Message> settled = new ArrayList<>(messages);
        messages.clear();
        settled.forEach(message -> message.outcome = outcome == null ? message.outcome : outcome);
        return settled;
    }

    /** Through UTF-8, as on the wire: half an emoji comes back as a question mark. */
    private static String name(String exchange, String routingKey, AMQP.BasicProperties properties) {
        return new String((exchange + '\0' + routingKey + '\0' + properties.getMessageId()).getBytes(UTF_8), UTF_8);
    }
}
