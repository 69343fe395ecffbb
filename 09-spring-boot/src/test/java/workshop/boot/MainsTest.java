package workshop.boot;

import static org.assertj.core.api.Assertions.assertThat;
import static workshop.boot.Events.QUEUE;
import static workshop.boot.Events.announce;
import static workshop.lab.journal.Kind.ACK;
import static workshop.lab.journal.Kind.CONFIRM;

import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import workshop.boot.orders.Orders;
import workshop.boot.payments.Payments;
import workshop.lab.Child;
import workshop.lab.LabTest;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.lab.server.Ports;

/** The services as processes of their own. */
@LabTest
class MainsTest {
    @Test
    void sigtermLetsARequestAConfirmAndABatchFinish(Sandbox lab) throws Exception {
        Tables tables = new Tables(lab);
        Http http = new Http(Ports.free());
        Map<String, String> servers = Map.of(
                "RABBITMQ_URL", lab.url(lab.network()) + "?heartbeat=30", "SPRING_DATASOURCE_URL", lab.postgresUrl());
        String talk = "--logging.level.org.springframework.context.support.DefaultLifecycleProcessor=debug";
        Child orders = lab.launch(
                "orders", servers, Orders.class, "--server.port=" + http.port(), "--outbox.confirm-timeout=25s", talk);
        Child payments = lab.launch(
                "payments",
                servers,
                Payments.class,
                "--server.port=0",
                "--logging.level.org.springframework.amqp.rabbit.listener=info");
        orders.awaitLine("Started Orders");
        payments.awaitLine("Started Payments");

        var lock = tables.lock("payments.payments");
        announce(lab, "order-1");
        tables.awaitHeldUp(1);
        CompletableFuture<Void> stopped = inBackground(payments::ctrlC);
        payments.awaitLine("Waiting for workers to finish");
        lock.close();
        stopped.join();
        assertThat(tables.paid()).containsExactly("order-1");
        assertThat(lab.journal().events(ACK.of("order-1"))).hasSize(1);

        CompletableFuture<Void> released = new CompletableFuture<>();
        var held = lab.network().link().before(CONFIRM, released::join);
        try {
            http.order("order-2", "customer");
            Wait.until("the relay waits for a confirm", held::hasSprung);
            lock = tables.lock("orders.orders");
            CompletableFuture<Void> answered = inBackground(
                    () -> assertThat(http.order("order-3", "customer")).isEqualTo(201));
            tables.awaitHeldUp(1);
            stopped = inBackground(orders::ctrlC);
            orders.awaitLine("Stopping beans in phase");
            lock.close();
            answered.join();
            orders.awaitLine("Stopping beans in phase 0");
        } finally {
            released.complete(null);
        }
        stopped.join();
        // Order 3 came last, so it is left for the next instance, unless the relay was just quick enough.
        assertThat(tables.count("orders.outbox WHERE body LIKE '%order-2%'")).isZero();
        assertThat(lab.queues().ready(QUEUE) + tables.count("orders.outbox")).isEqualTo(2);
    }

    private static CompletableFuture<Void> inBackground(Runnable work) {
        return CompletableFuture.runAsync(work, task -> new Thread(task).start());
    }
}
