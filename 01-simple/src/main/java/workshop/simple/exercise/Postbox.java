package workshop.simple.exercise;

import com.rabbitmq.client.Channel;
import java.util.function.Consumer;

/**
 * A producer and a consumer, for you to write on the RabbitMQ client alone.
 *
 * <p>Either side may start first. The queue is a durable classic queue that any connection may use, and it stays when
 * its consumers leave. Each call gets a new channel; the caller closes it.
 */
public final class Postbox {
    private Postbox() {}

    /**
     * Puts the body into the queue as a persistent message, and returns only once it is there. Throws if the queue
     * refuses the message, if someone has just deleted the queue, or if no confirm comes within a time limit
     * that you choose. If the connection breaks, it throws within 10 seconds. After a refusal it may pause and try again,
     * for 10 seconds at most.
     */
    public static void send(Channel channel, String queue, byte[] body) throws Exception {
        // TODO: write both methods.
        throw new UnsupportedOperationException("send is not written yet");
    }

    /**
     * Returns at once, and from then on gives the body of each message to {@code work}, in order.
     *
     * <ul>
     *   <li>A message leaves the queue once {@code work} has returned, and no sooner.
     *   <li>The consumer holds at most 10 messages at a time.
     *   <li>If the queue is deleted, the channel closes or {@code work} throws, {@code onStop} is given the reason,
     *       within 5 seconds.
     *   <li>After {@code work} throws, the consumer stops: it gives {@code work} no more messages from the queue. Only
     *       those that it already holds may still reach {@code work}.
     * </ul>
     */
    public static void receive(Channel channel, String queue, Consumer<byte[]> work, Consumer<String> onStop)
            throws Exception {
        throw new UnsupportedOperationException("receive is not written yet");
    }
}
