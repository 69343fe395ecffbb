package workshop.pubsub.solution;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.util.Map;
import java.util.function.Consumer;
import workshop.common.Subscription;
import workshop.common.Text;
import workshop.pubsub.Bookmark;
import workshop.pubsub.History;
import workshop.pubsub.Subscriber;

/** Builds the sales report afresh at each start, from the oldest order that the stream still has. */
public final class SalesReport {
    private SalesReport() {}

    /** Hands over all recorded orders, then new ones. The bookmark keeps a reconnect from counting them twice. */
    public static Subscription read(Channel channel, Consumer<String> handler) throws IOException {
        History.declare(channel);
        channel.basicQos(Subscriber.PREFETCH);
        Bookmark bookmark = new Bookmark(0);
        Subscription subscription = new Subscription(channel, History.STREAM, (consumerTag, delivery) -> {
            if (bookmark.isNew(delivery)) {
                handler.accept(Text.show(delivery.getBody()));
                bookmark.movePast(delivery);
            }
            channel.basicAck(delivery.getEnvelope().getDeliveryTag(), /* multiple= */ false);
        });
        Map<String, Object> arguments = Map.of("x-stream-offset", "first");
        channel.basicConsume(History.STREAM, /* autoAck= */ false, arguments, subscription);
        return subscription;
    }
}
