package workshop.payments.solution;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Delivery;
import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.json.JsonMapper;
import workshop.common.ConfirmedPublisher;

/** Tries an order once. That ends in one of three messages: a receipt, a copy to try later, or a parked copy. */
record Cashier(Provider provider, ConfirmedPublisher publisher) {
    private static final Logger log = LoggerFactory.getLogger(Cashier.class);
    private static final int LONGEST_REASON = 500;

    private record Receipt(String orderId, String chargeId, long amountCents, String customer) {}

    /** Returns once RabbitMQ has confirmed that message, so the order may be acked. Otherwise it throws a Problem. */
    void handle(Delivery delivery) {
        try {
            Order order = Order.from(delivery.getBody());
            String chargeId = provider.charge(order);
            sendReceipt(new Receipt(order.id(), chargeId, order.amountCents(), order.customer()));
        } catch (Hopeless e) {
            park(delivery, String.valueOf(e.getMessage()));
        } catch (IOException e) {
            retryLater(delivery, e);
        }
    }

    private void sendReceipt(Receipt receipt) {
        // A receipt that is sent twice has the same id, so its readers can tell.
        var properties = new AMQP.BasicProperties.Builder()
                .messageId("receipt-for-" + receipt.orderId())
                .contentType("application/json");
        send(Topology.RECEIPTS, "", properties, JsonMapper.shared().writeValueAsBytes(receipt));
    }

    private void retryLater(Delivery delivery, IOException failure) {
        Map<String, Object> headers =
                Objects.requireNonNullElse(delivery.getProperties().getHeaders(), Map.of());
        int retries = headers.get("retries") instanceof Integer count && count > 0 ? count : 0;
        if (retries < Topology.RETRY_MILLIS.size()) {
            String queue = Topology.delayQueue(Topology.RETRY_MILLIS.get(retries));
            sendCopy(delivery, queue, Map.of("retries", retries + 1));
        } else {
            park(delivery, "gave up after " + (retries + 1) + " tries; the card may have been charged: " + failure);
        }
    }

    private void park(Delivery delivery, String reason) {
        String brief = reason.substring(0, Math.min(reason.length(), LONGEST_REASON));
        sendCopy(delivery, Topology.PARKED, Map.of("parked-reason", brief));
        log.warn("Parked {}: {}", delivery.getProperties().getMessageId(), brief);
    }

    /** The copy has the order's body, id and content type, and only our own headers. */
    private void sendCopy(Delivery delivery, String queue, Map<String, Object> headers) {
        var properties = new AMQP.BasicProperties.Builder()
                .messageId(delivery.getProperties().getMessageId())
                .contentType(delivery.getProperties().getContentType())
                .headers(headers);
        send("", queue, properties, delivery.getBody());
    }

    /** The publisher makes it persistent and mandatory, and sends it again after a lost connection. */
    private void send(String exchange, String routingKey, AMQP.BasicProperties.Builder properties, byte[] body) {
        publisher.publish(exchange, routingKey, properties.build(), body).join().orThrow();
    }
}
