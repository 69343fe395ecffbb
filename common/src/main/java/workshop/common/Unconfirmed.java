package workshop.common;

import com.rabbitmq.client.AMQP;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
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
        /** It was in flight when the broker closed a channel, so it is resent alone to see if it was to blame. */
        boolean suspect;

        Message(String exchange, String routingKey, AMQP.BasicProperties properties, byte[] body, long deadline) {
            this.exchange = exchange;
            this.routingKey = routingKey;
            this.properties = properties;
            this.body = body;
            this.deadline = deadline;
        }
    }

    private final Deque<Message> waiting = new ArrayDeque<>();
    private final NavigableMap<Long, Message> inFlight = new TreeMap<>();
    /** Sequence numbers restart on each channel, so an answer counts only if it names the current one. */
    private int channel;

    private long sequence;
    private boolean sendingAlone;

    synchronized void add(Message message) {
        waiting.add(message);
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

    /**
     * A return comes before its ack and has no sequence number. If twins are in flight all are marked: "unroutable" by
     * mistake costs a resend, "confirmed" by mistake costs the message.
     */
    synchronized void returned(int from, String exchange, String routingKey, String id) {
        for (Message message : from == channel ? inFlight.values() : List.<Message>of()) {
            if (message.properties.getMessageId().equals(id)
                    && message.exchange.equals(exchange)
                    && message.routingKey.equals(routingKey)) {
                message.outcome =
                        new Outcome(Status.UNROUTABLE, "no queue takes '" + routingKey + "' from '" + exchange + "'");
            }
        }
    }

    synchronized List<Message> answered(int from, long upTo, boolean multiple, boolean ack) {
        if (from != channel) {
            return List.of();
        }
        Map<Long, Message> covered = inFlight.subMap(multiple ? 0 : upTo, true, upTo, true);
        List<Message> settled = new ArrayList<>(covered.values());
        covered.clear();
        if (!ack) {
            settled.forEach(message -> message.outcome = NACKED);
        }
        return settled;
    }

    /** Queues what was in flight to be sent again, in order. A refusal says that one of them closed the channel. */
    synchronized List<Message> channelLost(@Nullable String refusal) {
        List<Message> settled = new ArrayList<>();
        for (Message message : inFlight.descendingMap().values()) {
            if (refusal != null && message.suspect) {
                message.outcome = new Outcome(Status.REFUSED, refusal);
                settled.add(message);
            } else {
                message.suspect |= refusal != null;
                waiting.addFirst(message);
            }
        }
        inFlight.clear();
        sequence = 0;
        channel++;
        return settled;
    }

    /** Gives up on every message whose deadline is not after {@code now}. */
    synchronized List<Message> expire(long now, String reason) {
        List<Message> settled = new ArrayList<>();
        for (Collection<Message> messages : List.of(inFlight.values(), waiting)) {
            for (Iterator<Message> each = messages.iterator(); each.hasNext(); ) {
                Message message = each.next();
                if (message.deadline - now <= 0) {
                    message.outcome = new Outcome(Status.UNKNOWN, reason);
                    settled.add(message);
                    each.remove();
                }
            }
        }
        return settled;
    }
}
