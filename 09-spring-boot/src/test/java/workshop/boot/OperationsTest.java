package workshop.boot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static workshop.boot.Events.QUEUE;
import static workshop.boot.Events.WORKING;
import static workshop.boot.Events.announce;
import static workshop.boot.Events.awaitReady;
import static workshop.boot.Events.watched;
import static workshop.lab.journal.Kind.PUBLISH;

import brave.handler.MutableSpan;
import brave.handler.SpanHandler;
import brave.propagation.TraceContext;
import com.zaxxer.hikari.HikariDataSource;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistry;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import workshop.boot.orders.Orders;
import workshop.boot.payments.PaymentGateway;
import workshop.boot.payments.Payments;
import workshop.lab.LabTest;
import workshop.lab.Link;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.lab.journal.Kind;
import workshop.lab.server.Os;

/** Running the services: traces, the pool, and a change of a queue. */
@LabTest
class OperationsTest {
    @Test
    void oneTraceFollowsAnOrderThroughTheOutboxAndItsRetries(Sandbox lab) {
        List<MutableSpan> spans = new CopyOnWriteArrayList<>();
        SpanHandler collector = new SpanHandler() {
            @Override
            public boolean end(TraceContext context, MutableSpan span, Cause cause) {
                return spans.add(span);
            }
        };
        PaymentGateway failing = (key, order) -> {
            throw new IllegalStateException("no answer");
        };
        String all = "management.tracing.sampling.probability=1";
        try (Running payments = Running.start(lab, Payments.class, List.of(collector, failing), all);
                Running orders = Running.start(lab, Orders.class, List.of(collector), all)) {
            orders.http().order("order-1", "customer");

            Wait.untilAsserted(() -> assertThat(spans.stream()
                            .collect(Collectors.groupingBy(MutableSpan::traceId))
                            .values())
                    .anySatisfy(trace -> assertThat(trace)
                            .extracting(MutableSpan::name)
                            .containsExactlyInAnyOrder(
                                    "http post /orders", "outbox publish", "charge", "retry", "charge", "park")));
        }
    }

    @Test
    void neitherServiceStartsWithoutConfirmsAndReturns(Sandbox lab) {
        String quiet = "logging.level.org.springframework.boot=off";
        assertThatThrownBy(() -> Running.orders(lab, "spring.rabbitmq.publisher-returns=false", quiet)
                        .close())
                .hasStackTraceContaining("The outbox needs");
        assertThatThrownBy(() -> Running.payments(lab, WORKING, "spring.rabbitmq.publisher-confirm-type=none", quiet)
                        .close())
                .hasStackTraceContaining("Payments needs");
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void withoutADatabaseAServiceSaysWhatToStart(Sandbox lab, CapturedOutput output) {
        Link nothing = lab.link(lab.postgres());
        nothing.takeDown();
        String url = "spring.datasource.url=" + lab.postgresUrl(nothing.port());
        assertThatThrownBy(() -> Running.payments(lab, WORKING, url).close());
        assertThat(output)
                .contains("Cannot use PostgreSQL", Os.LAUNCHER + " up --postgres")
                .doesNotContain("\tat ", "password=");
    }

    @Test
    void thePoolHasRoomForEveryListenerAndASmallerOneParksNothing(Sandbox lab) throws Exception {
        Tables tables = new Tables(lab);
        String listener = "spring.rabbitmq.listener.simple.";
        try (Running payments =
                Running.payments(lab, WORKING, watched(lab), listener + "prefetch=1", listener + "batch-size=1")) {
            try (var lock = tables.lock("payments.payments")) {
                announce(lab, "a", "b", "c", "d");
                tables.awaitHeldUp(4);
                assertThat(payments.http().isUp("readiness")).isTrue();
            }
            tables.awaitPaid("a", "b", "c", "d");

            HikariDataSource pool = payments.context().getBean(HikariDataSource.class);
            pool.setMaximumPoolSize(2);
            pool.getHikariPoolMXBean().softEvictConnections();
            payments.giveUpOnThePoolSooner();
            try (var lock = tables.lock("payments.payments")) {
                announce(lab, "e", "f", "g", "h");
                tables.awaitHeldUp(2);
                assertThat(payments.http().isUp("readiness")).isFalse();
                Wait.until(
                        "listeners have waited in vain",
                        () -> payments.http().metric("hikaricp.connections.timeout") >= 3);
            }
            Wait.until("all are paid", () -> tables.count("payments.payments") == 8);
            assertThat(lab.journal().count(PUBLISH))
                    .as("copies to a retry queue or the parking queue")
                    .isZero();
            assertThat(lab.journal().count(Kind.REJECT))
                    .as("messages handed back")
                    .isZero();
        }
    }

    @Test
    void aQueueWithOtherArgumentsStopsTheStartAndIsReplacedWithoutALoss(Sandbox lab) throws Exception {
        Tables tables = new Tables(lab);
        String next = QUEUE + ".v2";
        try (Running old = Running.payments(lab, WORKING)) {
            var listeners = old.context().getBean(RabbitListenerEndpointRegistry.class);
            listeners.stop();
            announce(lab, "before");

            // A policy changes a live queue in place.
            lab.queues().policy("limit", "^lesson09\\.payments$", Map.of("max-length", 100_000));
            Wait.until(
                    "the policy holds",
                    () -> "limit"
                            .equals(lab.management()
                                    .getQueue(lab.vhost(), QUEUE)
                                    .getPolicy()));
            awaitReady(lab, QUEUE, 1);

            // An argument does not. This queue stands for one that an older release declared.
            SmallBoot.declare(lab, QUEUE + ".older", /* full= */ false);
            assertThatThrownBy(() -> Running.payments(
                            lab,
                            WORKING,
                            "payments.queue=" + QUEUE + ".older",
                            "logging.level.org.springframework.boot=off"))
                    .hasStackTraceContaining("PRECONDITION_FAILED - inequivalent arg");

            try (Running fresh = Running.payments(lab, WORKING, "payments.queue=" + next)) {
                announce(lab, "in both");
                lab.queues().channel().queueUnbind(QUEUE, "lesson09.orders", "order.placed");
                announce(lab, "after");
                tables.awaitPaid("in both", "after");

                awaitReady(lab, QUEUE, 2);
                listeners.start();
                Wait.untilAsserted(() -> assertThat(tables.paid()).contains("before"));
                awaitReady(lab, QUEUE, 0);
                listeners.stop();
                tables.awaitPaid("before", "in both", "after");
            }
        }
    }
}
