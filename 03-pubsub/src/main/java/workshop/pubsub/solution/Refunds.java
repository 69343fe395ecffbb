package workshop.pubsub.solution;

import com.rabbitmq.client.BuiltinExchangeType;
import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.util.Map;
import java.util.function.Consumer;
import workshop.common.Subscription;
import workshop.common.Text;

/**
 * The checkout announces each refund, as UTF-8 text, on the durable fanout exchange {@link #EXCHANGE}. It may start
 * later than you do, so the exchange may not exist yet.
 */
public final class Refunds {
    public static final String EXCHANGE = "lesson03.refunds";

    private static final Map<String, Object> CLASSIC = Map.of("x-queue-type", "classic");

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
        String queue = "lesson03.refunds." + service;
        channel.queueDeclare(queue, /* durable= */ true, /* exclusive= */ false, /* autoDelete= */ false, CLASSIC);
        return bindAndConsume(channel, queue, handler);
    }

    /** Starts a screen. Each screen gets every refund while it is on, and leaves no queue behind when it goes. */
    public static Subscription watch(Channel channel, Consumer<String> handler) throws IOException {
        String brokerNamed = channel.queueDeclare(
                        "", /* durable= */ false, /* exclusive= */ true, /* autoDelete= */ false, CLASSIC)
                .getQueue();
        return bindAndConsume(channel, brokerNamed, handler);
    }

    private static Subscription bindAndConsume(Channel channel, String queue, Consumer<String> handler)
            throws IOException {
        channel.exchangeDeclare(EXCHANGE, BuiltinExchangeType.FANOUT, /* durable= */ true);
        channel.queueBind(queue, EXCHANGE, "");
        channel.basicQos(2);
        Subscription subscription = new Subscription(channel, queue, (consumerTag, delivery) -> {
            handler.accept(Text.show(delivery.getBody()));
            channel.basicAck(delivery.getEnvelope().getDeliveryTag(), /* multiple= */ false);
        });
        channel.basicConsume(queue, /* autoAck= */ false, subscription);
        return subscription;
    }
}
