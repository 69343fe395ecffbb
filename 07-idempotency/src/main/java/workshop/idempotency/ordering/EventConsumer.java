package workshop.idempotency.ordering;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import java.io.IOException;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.slf4j.LoggerFactory;
import workshop.common.Broker;
import workshop.common.Program;
import workshop.common.Subscription;
import workshop.common.Text;
import workshop.idempotency.Topology;

/** Consumes text events one at a time, for handlers that need no marker because a repeat does them no harm. */
public final class EventConsumer {
    private EventConsumer() {}

    /**
     * An event is acked when the handler returns, and parked if it throws {@link IllegalArgumentException}. After an
     * outage the handler gets the same event again. Any other exception stops the consumer, with nothing lost.
     */
    public static Subscription consume(
            Channel channel, String queue, Predicate<Exception> isOutage, Consumer<String> handler) throws IOException {
        Topology.declareQueue(channel, queue);
        channel.basicQos(100);
        Subscription subscription = new Subscription(channel, queue, isOutage, (consumerTag, delivery) -> {
            long tag = delivery.getEnvelope().getDeliveryTag();
            try {
                handler.accept(Text.of(delivery.getBody()));
                channel.basicAck(tag, /* multiple= */ false);
            } catch (IllegalArgumentException e) {
                LoggerFactory.getLogger(EventConsumer.class).warn("Parking an event: {}", e.getMessage());
                channel.basicReject(tag, /* requeue= */ false);
            }
        });
        channel.basicConsume(queue, /* autoAck= */ false, subscription);
        return subscription;
    }

    /** The same for a main. */
    public static void consumeUntilCtrlC(
            Broker broker, String queue, Predicate<Exception> isOutage, Consumer<String> handler) throws IOException {
        try (Connection connection = broker.connectConsumer("lesson07 consumer of " + queue)) {
            Subscription subscription = consume(connection.createChannel(), queue, isOutage, handler);
            System.out.println("Waiting for events on " + queue + ". Ctrl-C stops.");
            Program.awaitCtrlC(subscription);
        }
    }
}
