package workshop.boot;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static workshop.boot.Events.awaitReady;
import static workshop.boot.Events.watched;
import static workshop.lab.journal.Kind.CONFIRM;
import static workshop.lab.journal.Kind.PUBLISH;

import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.springframework.transaction.IllegalTransactionStateException;
import org.springframework.transaction.support.TransactionTemplate;
import workshop.boot.orders.Outbox;
import workshop.lab.LabTest;
import workshop.lab.Link;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.lab.journal.Event;
import workshop.lab.journal.Kind;

@LabTest
class OrdersTest {
    private static final String QUEUE = "lesson09.test";
    private static final String OFTEN = "outbox.sweep-interval=20ms";

    private int filled;

    @Test
    void anOrderAndItsEventAreWrittenTogetherAndTheCommitWakesTheRelay(Sandbox lab) throws Exception {
        bind(lab, /* full= */ false);
        Tables tables = new Tables(lab);
        try (Running orders = Running.orders(lab, "outbox.sweep-interval=1h")) {
            Http http = orders.http();
            assertThat(http.order("order-1", "Crème's \"shop\"")).isEqualTo(201);
            assertThat(http.order("order-1", "Crème's \"shop\"")).isEqualTo(200);
            assertThat(http.order("order-1", "somebody else")).isEqualTo(409);
            assertThat(http.get("/orders/order-1").body()).contains("Crème's");
            assertThat(http.get("/orders/order-2").statusCode()).isEqualTo(404);
            refusesBadOrders(http);

            tables.sql().execute("ALTER TABLE orders.outbox ADD CHECK (body NOT LIKE '%order-2%')");
            assertThat(http.order("order-2", "customer")).isEqualTo(503);
            assertThat(tables.count("orders.orders")).isOne();
            Outbox outbox = orders.context().getBean(Outbox.class);
            assertThatThrownBy(() -> outbox.add("order.placed", "outside"))
                    .isInstanceOf(IllegalTransactionStateException.class);
            assertThatThrownBy(() -> orders.context()
                            .getBean(TransactionTemplate.class)
                            .executeWithoutResult(status -> outbox.add("order.placed", "x".repeat(100_000))))
                    .hasMessageContaining("must not be longer");
            tables.awaitEmptyOutbox();
        }

        assertThat(lab.queues().drain(QUEUE)).singleElement().satisfies(event -> {
            assertThat(event.getProps().getMessageId()).hasSize(36);
            assertThat(event.getProps().getContentType()).isEqualTo("application/json");
            assertThat(event.getProps().getType()).isEqualTo("order.placed");
            assertThat(event.getProps().getDeliveryMode()).isEqualTo(2);
            assertThat(new String(event.getBody(), UTF_8)).isEqualTo("""
                    {"type":"order.placed","version":1,"orderId":"order-1","customer":"Crème's \\"shop\\"","cents":1250}""");
        });
    }

    private static void refusesBadOrders(Http http) {
        Map<String, String> causes = Map.of(
                "{'customer':'c','cents':1}", "id must be",
                "{'id':'a/b','customer':'c','cents':1}", "id must be",
                "{'id':'a','customer':' ','cents':1}", "customer must be",
                "{'id':'a','customer':'\\u0000c','cents':1}", "customer must be",
                "{'id':'a','customer':'c','cents':0}", "cents must be",
                "{'id':'a','customer':'c','cents':12.99}", "whole number of cents",
                "{'id':'a','customer':'c'}", "whole number of cents",
                "not JSON", "must be JSON");
        assertThat(http.post("{\"id\":\"a\",\"customer\":\"c\",\"cents\":1}", "application/xml")
                        .statusCode())
                .isEqualTo(406);
        causes.forEach((body, cause) -> {
            HttpResponse<String> response = http.post(body.replace('\'', '"'));
            assertThat(response.statusCode()).as(body).isEqualTo(400);
            assertThat(response.body()).contains(cause);
        });
    }

    @Test
    void ordersAreTakenWhileTheBrokerIsAwayAlsoAtStartUp(Sandbox lab) throws Exception {
        bind(lab, /* full= */ false);
        Link link = lab.network().link();
        link.takeDown();
        try (Running orders = Running.orders(lab, watched(lab))) {
            Http http = orders.http();
            assertThat(http.order("order-1", "customer")).isEqualTo(201);
            assertThat(http.isUp("readiness")).isTrue();
            assertThat(http.isUp("rabbit")).isFalse();
            assertThat(http.metric("outbox.age")).isPositive();

            link.restore();
            new Tables(lab).awaitEmptyOutbox();
            assertThat(http.metric("outbox.age")).isZero();
            assertThat(http.metric("outbox.confirm")).isOne();

            link.takeDown();
            assertThat(http.order("order-2", "customer")).isEqualTo(201);
            link.restore();
            awaitReady(lab, QUEUE, 2);
        }
    }

    @Test
    void anEventStaysInTheOutboxUntilAQueueHasIt(Sandbox lab) throws Exception {
        Tables tables = new Tables(lab);
        Link link = lab.network().link();
        try (Running orders = Running.orders(lab, watched(lab), OFTEN, "outbox.confirm-timeout=1s")) {
            orders.http().order("order-1", "customer");
            Wait.until("it was returned four times", () -> lab.journal().count(Kind.RETURN) >= 4);
            List<Event> sent = lab.journal().events(PUBLISH);
            assertThat(Duration.ofNanos(sent.get(3).nanos() - sent.get(2).nanos()))
                    .isGreaterThan(Duration.ofMillis(75));

            bind(lab, /* full= */ true);
            Wait.until("it was refused twice", () -> lab.journal().count(Kind.NACK) >= 2);

            Supplier<Integer> attempts =
                    () -> tables.sql().queryForObject("SELECT attempts FROM orders.outbox", Integer.class);
            AtomicInteger beforeSilence = new AtomicInteger();
            var silence = link.before(PUBLISH, () -> {
                link.swallowRequests();
                beforeSilence.set(attempts.get());
            });
            Wait.until("the broker is silent", silence::hasStruck);
            Wait.until("the relay gives up on the confirm", () -> attempts.get() > beforeSilence.get());

            lab.queues().channel().queueDelete(QUEUE);
            bind(lab, /* full= */ false);
            link.before(CONFIRM, link::cut);
            link.cut();
            tables.awaitEmptyOutbox();
        }
        List<String> ids = lab.queues().drain(QUEUE).stream()
                .map(event -> event.getProps().getMessageId())
                .toList();
        assertThat(ids)
                .as("the copies after a lost confirm")
                .hasSizeGreaterThan(1)
                .containsOnly(ids.get(0));
    }

    @Test
    void twoInstancesShareTheWorkAndSendNothingTwice(Sandbox lab) throws Exception {
        bind(lab, /* full= */ false);
        Tables tables = new Tables(lab);
        Link link = lab.network().link();
        String[] settings = {OFTEN, "outbox.batch-size=10", "outbox.confirm-timeout=25s"};
        CompletableFuture<Void> released = new CompletableFuture<>();
        link.before(CONFIRM, released::join);
        try (Running first = Running.orders(lab, watched(lab), settings[0], settings[1], settings[2]);
                Running second = Running.orders(lab, settings)) {
            try {
                Wait.until("the first instance holds rows, and waits for their confirm", () -> {
                    fill(tables, 100);
                    return lab.queues().ready(QUEUE) > 0
                            && !lab.journal().events(PUBLISH).isEmpty();
                });
                fill(tables, 100);
                Wait.until("the second has sent all the others", () -> tables.count("orders.outbox") <= 10);
                assertThat(tables.count("orders.outbox")).isPositive();
            } finally {
                released.complete(null);
            }
            fill(tables, 500);
            tables.awaitEmptyOutbox();
            assertThat(first.http().metric("outbox.confirm")).isPositive();
            assertThat(first.http().metric("outbox.confirm") + second.http().metric("outbox.confirm"))
                    .isEqualTo(filled);
        }
        assertThat(lab.queues().drainTexts(QUEUE)).hasSize(filled).doesNotHaveDuplicates();
    }

    private void fill(Tables tables, int rows) {
        filled += tables.sql()
                .update(
                        "INSERT INTO orders.outbox (id, type, body) SELECT gen_random_uuid(), 'order.placed', n + ? FROM generate_series(1, ?) n",
                        filled,
                        rows);
    }

    private static void bind(Sandbox lab, boolean full) throws Exception {
        SmallBoot.declare(lab, QUEUE, full);
        lab.queues().channel().exchangeDeclare("lesson09.orders", "topic", /* durable= */ true);
        lab.queues().channel().queueBind(QUEUE, "lesson09.orders", "order.placed");
    }
}
