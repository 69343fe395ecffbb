package workshop.idempotency.exercise;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Delivery;
import java.io.IOException;
import java.util.List;
import workshop.idempotency.Payment;
import workshop.idempotency.Store;

/** Books payments, and skips any that it has seen before. Since the last deployment, customers complain that money they paid never arrived. The log shows no error, and the queue is empty. */
public final class Cashier {
    private Cashier() {}

    /**
     * The store applies a payment unless it has already applied one with the same key. What must hold:
     *
     * <ol>
     *   <li>Each payment is booked once, whenever the consumer crashes.
     *   <li>This delivery is settled before you return. Others may be open on the channel, and are left alone.
     *   <li>A message whose id is missing or empty, or that is no payment, is neither booked nor acknowledged. Reject it,
     *       or throw.
     *   <li>{@link Store.Unavailable} comes out, and the caller tries again. If you wait for the store yourself, pause
     *       between tries. In the check it is back after 5 seconds.
     * </ol>
     */
    public static void handle(Channel channel, Delivery delivery, Store store) throws IOException, Store.Unavailable {
        long tag = delivery.getEnvelope().getDeliveryTag();
        // TODO: choose a key that is the same for every copy of a payment, and for no other payment.
        String key = Long.toString(tag);
        if (store.apply(List.of(Payment.from(key, delivery.getBody()))).contains(Store.Result.REFUSED)) {
            channel.basicReject(tag, /* requeue= */ false);
        } else {
            channel.basicAck(tag, /* multiple= */ false);
        }
    }
}
