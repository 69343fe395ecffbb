package workshop.idempotency.solution;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Delivery;
import java.io.IOException;
import java.sql.SQLException;
import org.slf4j.LoggerFactory;
import workshop.idempotency.Database;
import workshop.idempotency.Payment;

/** Writes each payment into the books, once. The marker and the entry commit together, and the ack comes after. */
public final class Bookkeeper {
    private static final String MARK = "INSERT INTO booked (id) VALUES (?) ON CONFLICT (id) DO NOTHING";
    private static final String ENTER = "INSERT INTO entries (account, cents) VALUES (?, ?)";

    private Bookkeeper() {}

    /**
     * On a {@link SQLException} the delivery is still ours. The caller waits and calls this again, or parks the delivery
     * if {@code SqlErrors.blamesTheData} says so.
     */
    public static void handle(Channel channel, Delivery delivery, Database database) throws IOException, SQLException {
        long tag = delivery.getEnvelope().getDeliveryTag();
        Payment payment;
        try {
            payment = Payment.from(delivery.getProperties().getMessageId(), delivery.getBody());
        } catch (IllegalArgumentException e) {
            LoggerFactory.getLogger(Bookkeeper.class).warn("Parking a message: {}", e.getMessage());
            channel.basicReject(tag, /* requeue= */ false);
            return;
        }
        database.transaction(sql -> {
            boolean isNew = Database.update(sql, MARK, payment.id()) == 1;
            return isNew ? Database.update(sql, ENTER, payment.account(), payment.cents()) : 0;
        });
        channel.basicAck(tag, /* multiple= */ false);
    }
}
