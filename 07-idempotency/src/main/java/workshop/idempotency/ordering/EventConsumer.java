package workshop.idempotency.ordering;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import java.io.IOException;
import java.sql.SQLException;
import org.slf4j.LoggerFactory;
import workshop.common.Broker;
import workshop.common.Program;
import workshop.common.Subscription;
import workshop.idempotency.Database;
import workshop.idempotency.Topology;

/** Consumes text events one at a time, for handlers that need no marker because a repeat does them no harm. */
public final class EventConsumer {
    public interface Handler {
        /** An {@link IllegalArgumentException} parks the event. Any other stops the consumer, with nothing lost. */
        void handle(String text) throws SQLException;
    }

    private EventConsumer() {}

    public static void consumeUntilCtrlC(Broker broker, String queue, Handler handler) throws IOException {
        try (Connection connection = broker.connectConsumer("lesson07 consumer of " + queue)) {
            Channel channel = connection.createChannel();
            Topology.declareQueue(channel, queue);
            channel.basicQos(100);
            Subscription subscription = new Subscription(channel, (consumerTag, delivery) -> {
                long tag = delivery.getEnvelope().getDeliveryTag();
                try {
                    handler.handle(new String(delivery.getBody(), UTF_8));
                    channel.basicAck(tag, /* multiple= */ false);
                } catch (IllegalArgumentException e) {
                    LoggerFactory.getLogger(EventConsumer.class).warn("Parking an event: {}", e.getMessage());
                    channel.basicReject(tag, /* requeue= */ false);
                } catch (SQLException e) {
                    throw Database.problem(e);
                }
            });
            channel.basicConsume(queue, /* autoAck= */ false, subscription);
            System.out.println("Waiting for events on " + queue + ". Ctrl-C stops.");
            Program.awaitCtrlC(subscription);
        }
    }
}
