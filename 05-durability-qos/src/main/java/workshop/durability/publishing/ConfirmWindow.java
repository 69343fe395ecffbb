package workshop.durability.publishing;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Recoverable;
import com.rabbitmq.client.Return;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.Semaphore;
import workshop.common.Outcome;
import workshop.common.Outcome.Status;

/**
 * Publishes without waiting for each confirm, and gives every message an outcome. It never resends. Use it from one
 * thread, with a different id for each message. Callbacks on an outcome run on the connection's thread: do not wait there.
 */
public final class ConfirmWindow {
    private static final int PATIENCE_SECONDS = 30;
    private static final Outcome ACKED = new Outcome(Status.CONFIRMED, "the broker has it");
    private static final Outcome NACKED = new Outcome(Status.REFUSED, "a queue is full or unavailable");

    private record Sent(String id, CompletableFuture<Outcome> outcome) {}

    private final ConcurrentNavigableMap<Long, Sent> unconfirmed = new ConcurrentSkipListMap<>();
    private final Semaphore room;
    private final Channel channel;

    /** Takes over a new channel. At most {@code size} messages are unconfirmed at a time. */
    public ConfirmWindow(Channel channel, int size) throws IOException {
        if (channel instanceof Recoverable) {
            throw new IllegalArgumentException("Turn automatic recovery off: a recovered channel forgets its confirms");
        } else if (size < 1) {
            throw new IllegalArgumentException("The size must be at least 1");
        }
        this.channel = channel;
        room = new Semaphore(size);
        channel.addConfirmListener(
                (number, multiple) -> settle(number, multiple, ACKED),
                (number, multiple) -> settle(number, multiple, NACKED));
        channel.addReturnListener(this::returned);
        channel.addShutdownListener(
                cause -> settle(Long.MAX_VALUE, /* multiple= */ true, new Outcome(Status.UNKNOWN, cause.toString())));
        channel.confirmSelect();
    }

    /** Sends a persistent message. Waits while the window is full. */
    public CompletableFuture<Outcome> publish(String exchange, String routingKey, String id, byte[] body)
            throws IOException, InterruptedException {
        if (!room.tryAcquire(PATIENCE_SECONDS, SECONDS)) {
            return CompletableFuture.completedFuture(new Outcome(Status.REFUSED, "not sent: the window stayed full"));
        }
        var properties =
                new AMQP.BasicProperties.Builder().messageId(id).deliveryMode(2).build();
        Sent sent = new Sent(id, new CompletableFuture<>());
        long number = channel.getNextPublishSeqNo();
        unconfirmed.put(number, sent); // first, since the confirm can come before basicPublish returns
        try {
            channel.basicPublish(exchange, routingKey, /* mandatory= */ true, properties, body);
        } catch (IOException | RuntimeException e) {
            settle(number, /* multiple= */ false, new Outcome(Status.UNKNOWN, e.toString()));
            channel.abort(); // the client has counted this message and the broker may not have: the numbers differ
        }
        return sent.outcome().completeOnTimeout(new Outcome(Status.UNKNOWN, "no answer"), PATIENCE_SECONDS, SECONDS);
    }

    /** With {@code multiple}, the answer also covers every lower number that still waits. */
    private void settle(long number, boolean multiple, Outcome outcome) {
        Map<Long, Sent> answered = unconfirmed.subMap(multiple ? 0 : number, true, number, true);
        answered.forEach((each, sent) -> {
            if (unconfirmed.remove(each) != null) {
                room.release();
                sent.outcome().complete(outcome);
            }
        });
    }

    /** A return has no number, so look for its id. The ack that follows cannot change a completed outcome. */
    private void returned(Return message) {
        for (Sent sent : unconfirmed.values()) {
            if (sent.id().equals(message.getProperties().getMessageId())) {
                sent.outcome().complete(new Outcome(Status.UNROUTABLE, "no queue is bound for it"));
            }
        }
    }
}
