package workshop.idempotency.solution;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Delivery;
import java.io.IOException;
import java.util.List;
import workshop.idempotency.Payment;
import workshop.idempotency.Store;

/** Books payments, and knows a repeat by the id that its producer gave it. */
public final class Cashier {
    private Cashier() {}

    /** The store applies a payment unless it has already applied one with the same key. */
    public static void handle(Channel channel, Delivery delivery, Store store) throws IOException, Store.Unavailable {
        long tag = delivery.getEnvelope().getDeliveryTag();
        String key = delivery.getProperties().getMessageId();
        if (store.apply(List.of(Payment.from(key, delivery.getBody()))).contains(Store.Result.REFUSED)) {
            channel.basicReject(tag, /* requeue= */ false);
        } else {
            channel.basicAck(tag, /* multiple= */ false);
        }
    }
}
