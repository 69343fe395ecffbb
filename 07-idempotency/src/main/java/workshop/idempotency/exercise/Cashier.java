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

    /** The store applies a payment unless it has already applied one with the same key. */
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
