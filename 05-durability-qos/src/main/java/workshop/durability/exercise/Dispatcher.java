package workshop.durability.exercise;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeoutException;

/** Hands the day's parcels to the regions that deliver them. Nobody has written it yet. */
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
        // TODO: write the confirm loop.
        throw new UnsupportedOperationException("dispatch is not written yet");
    }
}
