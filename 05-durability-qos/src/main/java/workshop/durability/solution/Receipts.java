package workshop.durability.solution;

import com.rabbitmq.client.ConfirmListener;
import com.rabbitmq.client.Return;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Consumer;

/** Tells customers whether their order got through. One ack or nack may answer for many orders. */
public final class Receipts implements ConfirmListener {
    private final ConcurrentNavigableMap<Long, String> waiting = new ConcurrentSkipListMap<>();
    private final Set<String> returned = ConcurrentHashMap.newKeySet();
    private final Consumer<String> accepted;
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

    /**
     * The broker also acks a message that reached no queue. So publish with {@code mandatory} and with the order as the
     * message id, and pass this method to {@code addReturnListener}. The return comes before the ack.
     */
    public void handleReturn(Return message) {
        returned.add(message.getProperties().getMessageId());
    }

    @Override
    public void handleAck(long sequenceNumber, boolean multiple) {
        settle(sequenceNumber, multiple, accepted);
    }

    @Override
    public void handleNack(long sequenceNumber, boolean multiple) {
        settle(sequenceNumber, multiple, refused);
    }

    private void settle(long last, boolean multiple, Consumer<String> tell) {
        long first = multiple ? 0 : last;
        Map<Long, String> answered = waiting.subMap(first, last + 1); // a view: clearing it clears them from waiting
        for (String order : answered.values()) {
            if (returned.remove(order)) {
                refused.accept(order);
            } else {
                tell.accept(order);
            }
        }
        answered.clear();
    }
}
