package workshop.idempotency.solution;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Delivery;
import java.io.IOException;
import java.util.List;
import org.slf4j.LoggerFactory;
import workshop.idempotency.Payment;
import workshop.idempotency.Store;

/** Books payments, and knows a repeat by the id that its producer gave it. */
public final class Cashier {
    private Cashier() {}

    /**
     * The store applies a payment unless it has already applied one with the same key. On {@link Store.Unavailable}
     * the delivery is still ours: wait, and call this again.
     */
    public static void handle(Channel channel, Delivery delivery, Store store) throws IOException, Store.Unavailable {
        long tag = delivery.getEnvelope().getDeliveryTag();
        String key = delivery.getProperties().getMessageId();
        Payment payment;
        try {
            payment = Payment.from(key, delivery.getBody());
        } catch (IllegalArgumentException e) {
            park(channel, tag, String.valueOf(e.getMessage()));
            return;
        }
        if (store.apply(List.of(payment)).contains(Store.Result.REFUSED)) {
            park(channel, tag, "the store refused " + payment);
        } else {
            channel.basicAck(tag, /* multiple= */ false);
        }
    }

    private static void park(Channel channel, long tag, String reason) throws IOException {
        LoggerFactory.getLogger(Cashier.class).warn("Parking a message: {}", reason);
        channel.basicReject(tag, /* requeue= */ false);
    }
}
