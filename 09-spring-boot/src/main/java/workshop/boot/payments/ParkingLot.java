package workshop.boot.payments;

import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.GetResponse;
import java.io.IOException;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.rabbit.connection.RabbitUtils;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.stereotype.Component;

/** Lists and replays the parking queue. */
@Component
class ParkingLot {
    private final RabbitTemplate rabbit;
    private final Mover mover;
    private final PaymentsProperties properties;

    ParkingLot(RabbitTemplate rabbit, Mover mover, PaymentsProperties properties) {
        this.rabbit = rabbit;
        this.mover = mover;
        this.properties = properties;
    }

    /** Shows each parked message to the reader, and leaves it parked. */
    void list(Consumer<Message> reader) {
        visit(message -> {
            reader.accept(message);
            return false;
        });
    }

    /** Sends the chosen messages back to Payments, with their ids and a fresh set of retries. Returns how many. */
    int replay(Predicate<Message> chosen) {
        return visit(message -> {
            if (!chosen.test(message)) {
                return false;
            }
            mover.copy(message, properties.queue(), Map.of());
            return true;
        });
    }

    /** Acks each message for which the visitor returns true. Closing the channel hands the others back. */
    private int visit(Predicate<Message> visitor) {
        return requireNonNull(rabbit.execute(channel -> {
            try {
                return visit(channel, visitor);
            } finally {
                RabbitUtils.setPhysicalCloseRequired(channel, true); // or Spring would keep it open in its cache
            }
        }));
    }

    private static int visit(Channel channel, Predicate<Message> visitor) throws IOException {
        int acked = 0;
        // Counted first, because a replayed message may be parked again at once.
        for (long left = channel.messageCount(Topology.PARKED); left > 0; left--) {
            GetResponse next = channel.basicGet(Topology.PARKED, /* autoAck= */ false);
            if (next == null) {
                break;
            }
            var read = new TolerantPropertiesConverter().toMessageProperties(next.getProps(), null, "UTF-8");
            if (visitor.test(new Message(next.getBody(), read))) {
                channel.basicAck(next.getEnvelope().getDeliveryTag(), /* multiple= */ false);
                acked++;
            }
        }
        return acked;
    }
}
