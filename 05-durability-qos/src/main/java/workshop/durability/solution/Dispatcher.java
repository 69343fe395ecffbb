package workshop.durability.solution;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ConfirmListener;
import com.rabbitmq.client.MessageProperties;
import com.rabbitmq.client.ReturnListener;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;

/** Hands the day's parcels to the regions that deliver them, and keeps those that no region takes. */
public final class Dispatcher {
    /** A topic exchange. The queue of a region is bound to it with a pattern that matches "parcel.REGION". */
    public static final String EXCHANGE = "lesson05.parcels";
    /** A queue that is bound to no exchange of ours. */
    public static final String LEFTOVERS = "lesson05.leftovers";

    public static final int MOST_UNCONFIRMED = 50;

    /** An order can have parcels for several regions, so ids repeat. It has at most one parcel for each region. */
    public record Parcel(String orderId, String region, String label) {}

    private Dispatcher() {}

    /**
     * Sends each parcel to EXCHANGE, as a persistent message with its order id as the message id and its label as the
     * body, in UTF-8.
     *
     * <ul>
     *   <li>If its region has no queue, or that queue refuses it, the same message goes to LEFTOVERS instead.
     *   <li>Returns only when every parcel is confirmed in exactly one of those two places. If it cannot, it throws.
     *   <li>Does not wait for each confirm before the next publish, but never has over MOST_UNCONFIRMED unconfirmed.
     * </ul>
     *
     * <p>The channel is new, and its connection does not recover by itself. Declare nothing.
     */
    public static void dispatch(Channel channel, List<Parcel> parcels)
            throws IOException, InterruptedException, TimeoutException {
        channel.confirmSelect();
        List<Parcel> leftovers = send(channel, parcels, EXCHANGE, parcel -> "parcel." + parcel.region());
        List<Parcel> unsent = send(channel, leftovers, "", parcel -> LEFTOVERS);
        if (!unsent.isEmpty()) {
            throw new IOException(LEFTOVERS + " is full or gone. Not sent: " + unsent);
        }
    }

    /** Waits for an answer to each parcel, and returns those that no queue took. */
    private static List<Parcel> send(
            Channel channel, List<Parcel> parcels, String exchange, Function<Parcel, String> keyOf)
            throws IOException, InterruptedException, TimeoutException {
        ConcurrentNavigableMap<Long, Parcel> waiting = new ConcurrentSkipListMap<>();
        Set<Parcel> notTaken = ConcurrentHashMap.newKeySet();
        ReturnListener returns = channel.addReturnListener(back -> {
            for (Parcel parcel : waiting.values()) {
                // A return has no sequence number, and the id alone does not say which parcel it is.
                if (parcel.orderId().equals(back.getProperties().getMessageId())
                        && keyOf.apply(parcel).equals(back.getRoutingKey())) {
                    notTaken.add(parcel);
                }
            }
        });
        ConfirmListener confirms = channel.addConfirmListener(
                (number, multiple) -> takeAnswered(waiting, number, multiple),
                (number, multiple) -> notTaken.addAll(takeAnswered(waiting, number, multiple)));
        try {
            for (Parcel parcel : parcels) {
                if (waiting.size() >= MOST_UNCONFIRMED) {
                    channel.waitForConfirms(30_000); // throws on a timeout or a lost connection
                }
                AMQP.BasicProperties properties = MessageProperties.PERSISTENT_TEXT_PLAIN
                        .builder()
                        .messageId(parcel.orderId())
                        .build();
                byte[] body = parcel.label().getBytes(UTF_8);
                waiting.put(channel.getNextPublishSeqNo(), parcel);
                channel.basicPublish(exchange, keyOf.apply(parcel), /* mandatory= */ true, properties, body);
            }
            channel.waitForConfirms(30_000); // the listeners have run by the time that it returns
            return parcels.stream().filter(notTaken::contains).toList();
        } finally {
            channel.removeReturnListener(returns);
            channel.removeConfirmListener(confirms);
        }
    }

    /** Removes and returns the parcels that one ack or nack covers. */
    private static List<Parcel> takeAnswered(
            ConcurrentNavigableMap<Long, Parcel> waiting, long number, boolean multiple) {
        Map<Long, Parcel> answered = waiting.subMap(multiple ? 0 : number, number + 1);
        List<Parcel> parcels = List.copyOf(answered.values());
        answered.clear();
        return parcels;
    }
}
