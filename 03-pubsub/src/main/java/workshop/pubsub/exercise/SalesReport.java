package workshop.pubsub.exercise;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.util.Map;
import java.util.function.Consumer;
import workshop.common.Subscription;
import workshop.pubsub.History;

/**
 * Builds the sales report afresh at each start. The stream holds months of orders, yet the report always opens at
 * zero.
 */
public final class SalesReport {
    private SalesReport() {}

    /** Hands over all recorded orders, then new ones. Use a connection without recovery: that would read them again. */
    public static Subscription read(Channel channel, Consumer<String> handler) throws IOException {
        History.declare(channel);
        channel.basicQos(100);
        Subscription subscription = new Subscription(channel, (consumerTag, delivery) -> {
            handler.accept(new String(delivery.getBody(), UTF_8));
            channel.basicAck(delivery.getEnvelope().getDeliveryTag(), /* multiple= */ false);
        });
        // TODO: begin with the oldest order.
        Map<String, Object> arguments = Map.of();
        channel.basicConsume(History.STREAM, /* autoAck= */ false, arguments, subscription);
        return subscription;
    }
}
