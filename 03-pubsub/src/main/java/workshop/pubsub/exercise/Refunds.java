package workshop.pubsub.exercise;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.util.function.Consumer;
import workshop.common.Subscription;

/**
 * The checkout announces each refund, as UTF-8 text, on the durable fanout exchange {@link #EXCHANGE}. It may start
 * later than you do, so the exchange may not exist yet.
 */
public final class Refunds {
    public static final String EXCHANGE = "lesson03.refunds";

    private Refunds() {}

    /**
     * Starts one instance of a service, such as "email". What must hold:
     *
     * <ul>
     *   <li>The service gets every refund since its very first start, also those from while it was down.
     *   <li>Instances of one service share its refunds. One that is stuck holds back 20 at most.
     *   <li>A refund is finished when the handler returns. If the handler throws, the refund stays in the queue.
     *   <li>The instance does not keep such a refund: it stops, or it pauses for up to 2 seconds and lets the refund
     *       be tried again.
     * </ul>
     */
    public static Subscription subscribe(Channel channel, String service, Consumer<String> handler) throws IOException {
        // TODO: write this method, and the one below.
        throw new UnsupportedOperationException("not written yet");
    }

    /** Starts a screen. Each screen gets every refund while it is on, and leaves no queue behind when it goes. */
    public static Subscription watch(Channel channel, Consumer<String> handler) throws IOException {
        throw new UnsupportedOperationException("not written yet");
    }
}
