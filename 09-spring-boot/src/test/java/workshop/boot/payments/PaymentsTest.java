package workshop.boot.payments;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static workshop.boot.Events.PARKED;
import static workshop.boot.Events.QUEUE;
import static workshop.boot.Events.WORKING;
import static workshop.boot.Events.announce;
import static workshop.boot.Events.awaitAck;
import static workshop.boot.Events.awaitReady;
import static workshop.boot.Events.body;
import static workshop.boot.Events.json;
import static workshop.boot.Events.publish;
import static workshop.boot.Events.watched;
import static workshop.lab.journal.Kind.ACK;
import static workshop.lab.journal.Kind.PUBLISH;

import com.rabbitmq.client.GetResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistry;
import org.springframework.util.SerializationUtils;
import workshop.boot.Running;
import workshop.boot.Tables;
import workshop.lab.LabTest;
import workshop.lab.Ledger;
import workshop.lab.Link;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.lab.journal.Kind;

@LabTest
class PaymentsTest {
    @Test
    void markerAndPaymentCommitTogetherSoEachMessageHasOneEffect(Sandbox lab) throws Exception {
        Tables tables = new Tables(lab);
        try (Running payments = Running.payments(lab, WORKING, watched(lab))) {
            tables.sql().execute("ALTER TABLE payments.payments ADD CONSTRAINT refused CHECK (order_id <> 'refused')");
            var listeners = payments.context().getBean(RabbitListenerEndpointRegistry.class);
            listeners.stop();
            assertThat(payments.http().isUp("liveness")).isFalse();
            Wait.until("it is not ready", () -> !payments.http().isUp("readiness"));
            // A backlog, so that copies meet in one batch, and in the batches of rival threads.
            List<String> orders = Ledger.ids("order-", 150);
            announce(lab, "refused", "order-1");
            for (int copy = 0; copy < 3; copy++) {
                announce(lab, orders.toArray(String[]::new));
            }
            lab.network().link().before(ACK, lab.network().link()::cut);
            listeners.start();

            Wait.until(
                    "all are acked",
                    () -> lab.queues().ready(PARKED) > 0
                            && lab.journal().count(ACK) >= 452
                            && lab.queues().ready(QUEUE) == 0
                            && lab.journal().unacked() == 0);
            assertThat(tables.paid()).containsExactlyInAnyOrderElementsOf(orders);
            assertThat(tables.count("payments.inbox"))
                    .as("markers: none for the refused payment")
                    .isEqualTo(150);
            assertThat(lab.queues().drainTexts(PARKED)).containsOnly(body("refused"));
            assertThat(tables.count("(SELECT DISTINCT xmin::text FROM payments.payments) AS commits"))
                    .isLessThan(150);

            tables.sql()
                    .execute(
                            "UPDATE payments.inbox SET handled_at = now() - interval '31 days' WHERE message_id = 'order-7'");
            payments.context().getBean(Inbox.class).forgetOldMarkers();
            assertThat(tables.count("payments.inbox")).isEqualTo(149);
        }
    }

    @Test
    void badMessagesAreParkedWholeAndNewFieldsAreTolerated(Sandbox lab) throws Exception {
        List<String> charged = new CopyOnWriteArrayList<>();
        try (Running payments = Running.payments(lab, (key, order) -> charged.add(key), watched(lab))) {
            Map<String, String> bodies = Map.of(
                    "the type is not", body("x").replace("order.placed", "order.cancelled"),
                    "the version is not", body("x").replace(": 1,", ": 2,"),
                    "cents must be", body("x").replace("1250", "-1"),
                    "Cannot coerce", body("x").replace("1250", "12.5"),
                    "orderId is missing", body("x\\u0000"),
                    "customer is missing", body("x").replace("crème", "x".repeat(501)),
                    "Unrecognized token", "order 1");
            for (var bad : bodies.entrySet()) {
                publish(
                        lab,
                        json(bad.getKey()).expiration("60000"),
                        bad.getValue().getBytes(UTF_8));
            }
            byte[] good = body("x").getBytes(UTF_8);
            publish(lab, json(null), good);
            publish(
                    lab,
                    json("content type").contentType("application/x-java-serialized-object"),
                    SerializationUtils.serialize("order 1"));
            publish(lab, json("the type").headers(Map.of("padding", "x".repeat(130_900))), new byte[0]);

            String newer = body("newer").replace("}", ", \"coupon\": {\"code\": \"SPRING\"}}");
            publish(lab, json("newer").contentType("Application/JSON; charset=utf-8"), newer.getBytes(UTF_8));
            Map<String, Object> odd =
                    Map.of("__TypeId__", "java.io.File", "springBatchFormat", "lengthHeader4", "traceparent", 7);
            publish(lab, json("odd").headers(odd).deliveryMode(0), body("odd").getBytes(UTF_8));

            Map<String, Object> garbled =
                    Map.of("traceparent", "00-" + "z".repeat(32) + "-é", "baggage", "=,;%", "b3", "-");
            publish(lab, json("garbled").headers(garbled), body("garbled").getBytes(UTF_8));

            new Tables(lab).awaitPaid("newer", "odd", "garbled");
            awaitReady(lab, PARKED, 10);
            assertThat(payments.http().metric("payments.parked")).isEqualTo(10);
            assertThat(charged).containsExactlyInAnyOrder("newer", "odd", "garbled");
            for (GetResponse parked : lab.queues().drain(PARKED)) {
                String cause = requireNonNullElse(parked.getProps().getMessageId(), "the message id is missing");
                assertThat(parked.getProps().getHeaders().get(Failures.REASON))
                        .asString()
                        .startsWith("bad message")
                        .contains(cause);
                assertThat(parked.getProps().getExpiration()).isNull();
                if (bodies.containsKey(cause)) {
                    assertThat(parked.getBody()).asString(UTF_8).isEqualTo(bodies.get(cause));
                }
            }
        }
    }

    @Test
    void aFailedCallIsRetriedWithGrowingDelaysThenParkedAndCanBeReplayed(Sandbox lab) throws Exception {
        List<Long> calls = new CopyOnWriteArrayList<>();
        AtomicBoolean mended = new AtomicBoolean();
        PaymentGateway gateway = (key, order) -> {
            if (key.equals("failing")) {
                calls.add(System.nanoTime());
            }
            if (key.startsWith("failing") && !mended.get()) {
                throw new IllegalStateException("no answer");
            }
        };
        try (Running payments = Running.payments(lab, gateway, "payments.retry-delays=50ms,150ms,300ms")) {
            announce(lab, "failing", "good", "failing-too");
            awaitReady(lab, PARKED, 2);
            new Tables(lab).awaitPaid("good");
            assertThat(calls).hasSize(4);
            List<Integer> delays = List.of(50, 150, 300);
            for (int i = 0; i < 3; i++) {
                assertThat(NANOSECONDS.toMillis(calls.get(i + 1) - calls.get(i)))
                        .isGreaterThanOrEqualTo(delays.get(i) - 1);
            }

            ParkingLot lot = payments.context().getBean(ParkingLot.class);
            for (int look = 0; look < 22; look++) { // more than the default delivery limit
                List<Object> reasons = new ArrayList<>();
                lot.list(message -> reasons.add(message.getMessageProperties().getHeader(Failures.REASON)));
                assertThat(reasons).containsExactly("failed 4 times: no answer", "failed 4 times: no answer");
                awaitReady(lab, PARKED, 2);
            }

            assertThat(lot.replay(message ->
                            "failing".equals(message.getMessageProperties().getMessageId())))
                    .isOne();
            Wait.until("it has had a fresh set of retries", () -> calls.size() == 8);
            awaitReady(lab, PARKED, 2);
            mended.set(true);
            assertThat(lot.replay(message -> true)).isEqualTo(2);
            new Tables(lab).awaitPaid("good", "failing", "failing-too");
            awaitReady(lab, PARKED, 0);
        }
    }

    @Test
    void theOriginalIsAckedOnlyOnceAQueueHasTheCopy(Sandbox lab) throws Exception {
        try (Running payments = Running.payments(lab, WORKING, watched(lab))) {
            publish(lab, json("first"), new byte[0]);
            awaitAck(lab, "first");
            int publisher = lab.journal().events(PUBLISH).get(0).client().number();
            lab.queues().channel().queueDelete(PARKED);
            Link link = lab.network().link();
            // The first copy is returned. The second is lost on its way, with the connection that publishes.
            var lost = link.before(PUBLISH.number(2), () -> link.cut(publisher));
            publish(lab, json("bad"), new byte[0]);

            awaitAck(lab, "bad");
            assertThat(lab.journal().count(Kind.RETURN)).isOne();
            assertThat(lost.awaitStruck()).isPresent();
            assertThat(lab.queues().ready(PARKED)).isPositive();
        }
    }
}
