package workshop.deadletter.exercise;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.time.Duration;

/**
 * The queues of a service that prints invoices. Its workers are written already. They consume {@link #WORK}, publish a
 * copy to {@link #WAITING} to retry, and reject an invoice when they give up. Nothing is declared yet.
 */
public final class Invoices {
    public static final String EXCHANGE = "lesson06.billing";
    public static final String WORK = "lesson06.invoices";
    public static final String WAITING = "lesson06.invoices.waiting";
    public static final String PARKED = "lesson06.invoices.parked";

    private Invoices() {}

    /**
     * Declares the exchange and three quorum queues, so that all of this holds:
     *
     * <ol>
     *   <li>{@link #EXCHANGE} is a topic exchange. A message whose key starts with the word "invoice", such as
     *       "invoice", "invoice.eu" or "invoice.eu.urgent", reaches {@link #WORK}. No other message does.
     *   <li>A message that a worker rejects goes to {@link #PARKED}. So does one that is handed back more than
     *       {@code deliveryLimit} times.
     *   <li>A message that is sent to {@link #WAITING} moves to {@link #WORK} after {@code delay}.
     *   <li>Other teams subscribe to {@link #EXCHANGE} too. They never see a retry or a parked message.
     *   <li>Nothing is lost: not in a restart, not on the way from one queue to another, and not when a person looks
     *       at a parked message many times.
     *   <li>This method runs at each start. It throws if a queue exists with other arguments.
     * </ol>
     */
    public static void declare(Channel channel, Duration delay, int deliveryLimit) throws IOException {
        // TODO: write it with the channel's own methods, without the lesson's Topology.
        throw new UnsupportedOperationException("Invoices.declare is not written yet");
    }
}
