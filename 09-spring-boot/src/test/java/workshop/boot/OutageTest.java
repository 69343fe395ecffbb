package workshop.boot;

import static org.assertj.core.api.Assertions.assertThat;
import static workshop.boot.Events.PARKED;
import static workshop.boot.Events.QUEUE;
import static workshop.boot.Events.WORKING;
import static workshop.boot.Events.announce;
import static workshop.boot.Events.watched;
import static workshop.lab.journal.Kind.PUBLISH;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistry;
import workshop.lab.LabTest;
import workshop.lab.Link;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.lab.journal.Kind;

/** An outage is no fault of a message, so nothing is retried or parked for it. */
@LabTest
class OutageTest {
    @Test
    void aDatabaseOutageIsWaitedOutEvenPastTheConsumerTimeout(Sandbox lab) throws Exception {
        Tables tables = new Tables(lab);
        Link database = lab.link(lab.postgres());
        String url = "spring.datasource.url=" + lab.postgresUrl(database.port());
        try (Running payments = Running.payments(lab, WORKING, watched(lab), url)) {
            payments.giveUpOnThePoolSooner();
            // The connection dies inside the transaction, between the marker and the payment.
            try (var lock = tables.lock("payments.payments")) {
                announce(lab, "order-1");
                tables.awaitHeldUp(1);
                database.takeDown();
            }
            assertThat(payments.http().isUp("readiness")).isFalse();
            assertThat(payments.http().isUp("liveness")).isTrue();

            lab.queues().policy("impatient", "^lesson09\\.payments$", Map.of("consumer-timeout", 200));
            announce(lab, "order-2");
            if (lab.node().isAtLeast("4.3")) { // it reads that policy only when a consumer subscribes
                lab.node().cancelConsumers(lab.vhost());
            }
            Wait.until(
                    "the broker has taken a message back",
                    () -> !lab.journal().events(Kind.REQUEUE.or(Kind.CANCEL)).isEmpty());
            lab.management().deletePolicy(lab.vhost(), "impatient");
            database.restore();
            tables.awaitPaid("order-1", "order-2");

            Wait.until(
                    "every listener is back",
                    () -> lab.queues().consumers(QUEUE) == 4 && payments.http().isUp("readiness"));
            assertThat(lab.journal().count(PUBLISH))
                    .as("copies to a retry queue or the parking queue")
                    .isZero();
            assertThat(lab.queues().ready(PARKED)).isZero();
        }
    }

    @Test
    void neitherACrashLoopNorABrokenSchemaParksAGoodMessage(Sandbox lab) throws Exception {
        Tables tables = new Tables(lab);
        AtomicInteger calls = new AtomicInteger();
        try (Running payments = Running.payments(lab, (key, order) -> calls.incrementAndGet(), watched(lab))) {
            var listeners = payments.context().getBean(RabbitListenerEndpointRegistry.class);
            listeners.stop();
            announce(lab, "order-1");
            for (int crash = 0; crash < 25; crash++) { // more than the default delivery limit
                try (Connection doomed = lab.factory(lab.node().port()).newConnection()) {
                    Channel channel = doomed.createChannel();
                    Wait.until("the message is back", () -> channel.basicGet(QUEUE, /* autoAck= */ false) != null);
                }
            }

            // The sequence counts the failed inserts, because a rollback does not reset it.
            tables.sql().execute("ALTER TABLE payments.payments ADD shop text NOT NULL");
            // First comes the error of a database that refuses all writes until it is vacuumed.
            tables.sql().execute("""
                    CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE SQLSTATE ''54000''; END';
                    CREATE TRIGGER refuse BEFORE INSERT ON payments.payments FOR EACH ROW EXECUTE FUNCTION refuse()""");
            listeners.start();
            Wait.until("an insert has failed", () -> tables.count("payments.payments_id_seq WHERE is_called") == 1);
            assertThat(tables.count("payments.suspects")).isOne();
            tables.sql().execute("DROP TRIGGER refuse ON payments.payments");
            Wait.until(
                    "three inserts have failed",
                    () -> tables.count("payments.payments_id_seq WHERE last_value >= 3") == 1);
            tables.sql().execute("ALTER TABLE payments.payments DROP shop");

            tables.awaitPaid("order-1");
            Wait.until("it is no suspect any more", () -> tables.count("payments.suspects") == 0);
            assertThat(calls).hasValue(1);
            assertThat(lab.journal().count(PUBLISH))
                    .as("copies to a retry queue or the parking queue")
                    .isZero();
            assertThat(lab.queues().ready(PARKED)).isZero();
        }
    }
}
