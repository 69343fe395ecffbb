package workshop.boot;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static workshop.lab.journal.Kind.ACK;

import com.rabbitmq.client.AMQP;
import workshop.boot.payments.PaymentGateway;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

/** Plays Orders, for the tests of Payments. */
public final class Events {
    public static final String QUEUE = "lesson09.payments";
    public static final String PARKED = "lesson09.payments.parked";
    public static final PaymentGateway WORKING = (key, order) -> {};

    private Events() {}

    public static String body(String order) {
        return """
                {"type": "order.placed", "version": 1, "orderId": "%s", "customer": "crème", "cents": 1250}""".formatted(order);
    }

    public static AMQP.BasicProperties.Builder json(String id) {
        return new AMQP.BasicProperties.Builder()
                .messageId(id)
                .contentType("application/json")
                .deliveryMode(2);
    }

    /** Each event has its order's id as its message id. */
    public static void announce(Sandbox lab, String... orders) throws Exception {
        for (String order : orders) {
            lab.queues()
                    .channel()
                    .basicPublish(
                            "lesson09.orders",
                            "order.placed",
                            json(order).build(),
                            body(order).getBytes(UTF_8));
        }
        lab.queues().channel().waitForConfirmsOrDie(30_000);
    }

    public static void publish(Sandbox lab, AMQP.BasicProperties.Builder properties, byte[] body) throws Exception {
        lab.queues().channel().basicPublish("lesson09.orders", "order.placed", properties.build(), body);
        lab.queues().channel().waitForConfirmsOrDie(30_000);
    }

    public static void awaitReady(Sandbox lab, String queue, int messages) {
        Wait.untilAsserted(() -> assertThat(lab.queues().ready(queue)).as(queue).isEqualTo(messages));
    }

    /** The setting that sends a service through the sandbox's link, so that the journal sees it. */
    public static String watched(Sandbox lab) {
        return "spring.rabbitmq.addresses=" + lab.url(lab.network());
    }

    public static void awaitAck(Sandbox lab, String id) {
        Wait.until(id + " is acked", () -> !lab.journal().events(ACK.of(id)).isEmpty());
    }
}
