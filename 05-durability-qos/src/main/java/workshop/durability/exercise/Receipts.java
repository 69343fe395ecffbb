package workshop.durability.exercise;

import com.rabbitmq.client.ConfirmListener;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Consumer;

/** Tells customers whether their order got through. On a quiet day it works; on a busy one most never hear back. */
public final class Receipts implements ConfirmListener {
    private final ConcurrentNavigableMap<Long, String> waiting = new ConcurrentSkipListMap<>();
    private final Consumer<String> accepted;

    @SuppressWarnings("unused")
    private final Consumer<String> refused;

    /** Every order goes to one of the two, once, as soon as the broker has answered for it. */
    public Receipts(Consumer<String> accepted, Consumer<String> refused) {
        this.accepted = accepted;
        this.refused = refused;
    }

    /** Call this just before each publish, with {@code channel.getNextPublishSeqNo()}. */
    public void expect(long sequenceNumber, String order) {
        waiting.put(sequenceNumber, order);
    }

    // TODO: act on all that the broker says in these two calls.
    @Override
    public void handleAck(long sequenceNumber, boolean multiple) {
        String order = waiting.remove(sequenceNumber);
        if (order != null) {
            accepted.accept(order);
        }
    }

    @Override
    public void handleNack(long sequenceNumber, boolean multiple) {}
}
