package workshop.idempotency;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static workshop.lab.journal.Kind.DECLARE_QUEUE;
import static workshop.lab.journal.Kind.PUBLISH;

import com.rabbitmq.client.GetResponse;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import workshop.common.Broker;
import workshop.common.ConfirmedPublisher;
import workshop.idempotency.outbox.Outbox;
import workshop.idempotency.outbox.Relay;
import workshop.lab.Child;
import workshop.lab.LabTest;
import workshop.lab.Ledger;
import workshop.lab.Link;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.lab.journal.Event;

@LabTest
class OutboxTest {
    private static final String UNSENT = "SELECT body FROM outbox";

    @ParameterizedTest
    @EnumSource
    void aRelayKilledAtEachStepLosesNoEvent(Engine engine, Sandbox lab) throws Exception {
        Database database = shop(engine, lab);
        Link link = lab.link();
        String url = lab.url(link.port());

        // Killed while its publish is on the way.
        Shop.place(database, "order-1");
        Child relay = engine.launch(lab, "relay", url, Relay.class).awaitLine("Marked as sent 1");
        link.swallowRequests();
        Shop.place(database, "order-2");
        relay.awaitLines("Publishing", 2).kill();
        assertThat(lab.queues().ready(Topology.ORDERS)).isEqualTo(1);
        assertThat(Bank.column(database, UNSENT)).containsExactly("order-2 CREATED");

        // Killed when the broker has the event, before the confirm.
        letSecondsPass(database, 5);
        relay = engine.launch(lab, "relay", url, Relay.class).awaitLine("Marked as sent 1");
        link.swallowReplies();
        Shop.place(database, "order-3");
        Wait.until("the broker has it", () -> lab.queues().ready(Topology.ORDERS) == 3);
        relay.kill();
        assertThat(Bank.column(database, UNSENT)).containsExactly("order-3 CREATED");

        // Killed after the confirm, before the mark.
        letSecondsPass(database, 5);
        engine.refuse(lab, "DELETE ON outbox", "true");
        engine.launch(lab, "relay", url, Relay.class).awaitLine("Confirmed 1").kill();
        engine.allow(lab, "outbox");
        assertThat(Bank.column(database, UNSENT)).containsExactly("order-3 CREATED");

        letSecondsPass(database, 5);
        assertThat(Relay.relay(database, publisher(lab, lab.url()), line -> {})).isEqualTo(1);
        assertThat(Bank.column(database, UNSENT)).isEmpty();
        List<GetResponse> events = lab.queues().drain(Topology.ORDERS);
        assertThat(events)
                .extracting(event ->
                        OrderEvent.from(new String(event.getBody(), UTF_8)).order())
                .containsExactly("order-1", "order-2", "order-3", "order-3", "order-3");
        assertThat(events.stream().map(event -> event.getProps().getMessageId()).distinct())
                .hasSize(3);
    }

    @ParameterizedTest
    @EnumSource
    void anEventThatIsNotConfirmedStaysInTheOutbox(Engine engine, Sandbox lab) throws Exception {
        assertThat(engine.launch(lab, "shop", lab.url(), Shop.class, "order-1", "order-1")
                        .awaitSuccess()
                        .lines())
                .endsWith("Placed: order-1", "Placed before: order-1");
        Database database = engine.open(lab, List.of());
        ConfirmedPublisher publisher = publisher(lab, lab.url());

        assertThat(Relay.relay(database, publisher, line -> {})).isZero(); // there is no queue yet
        Topology.declareQueue(lab.channel(), Topology.ORDERS);
        letSecondsPass(database, 1);
        assertThat(Relay.relay(database, publisher, line -> {})).isEqualTo(1);

        assertThat(lab.queues().drainTexts(Topology.ORDERS)).containsExactly("order-1 CREATED");
        assertThat(Bank.column(database, "SELECT id FROM outbox_retries")).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void aRelayThatCannotDeleteARowWaitsAndDoesNotPublishItAgain(Engine engine, Sandbox lab) throws Exception {
        Topology.declareQueue(lab.channel(), Topology.ORDERS);
        Database database = shop(engine, lab);
        Shop.place(database, "order-1");
        engine.refuse(lab, "DELETE ON outbox", "true");
        ConfirmedPublisher publisher = publisher(lab, lab.url());
        AtomicInteger failures = new AtomicInteger();
        FutureTask<Integer> round = new FutureTask<>(
                () -> Relay.relay(database, publisher, line -> {}, () -> failures.incrementAndGet() > 20));
        new Thread(round).start();

        Wait.until("it has failed three times", () -> failures.get() >= 3);
        engine.allow(lab, "outbox");

        assertThat(round.get()).isEqualTo(1);
        assertThat(lab.queues().drainTexts(Topology.ORDERS)).containsExactly("order-1 CREATED");

        Shop.place(database, "order-2");
        engine.skip(lab, "DELETE ON outbox");
        assertThatThrownBy(() -> Relay.relay(database, publisher, line -> {})).hasMessageContaining("skipped");
    }

    @Test
    void aLeaseThatEndsDuringAnOutageIsLeftToItsHolderAtFirst(Sandbox lab) throws Exception {
        Topology.declareQueue(lab.channel(), Topology.ORDERS);
        Database database = shop(Engine.SQLITE, lab);
        Shop.place(database, "order-1");
        ConfirmedPublisher publisher = publisher(lab, lab.url());
        Engine.SQLITE.execute(lab, """
                INSERT INTO outbox_lease VALUES (1, 'another relay', 0);
                ALTER TABLE outbox RENAME TO away""");
        AtomicInteger waits = new AtomicInteger();
        FutureTask<Integer> round =
                new FutureTask<>(() -> Relay.relay(database, publisher, line -> {}, () -> waits.incrementAndGet() < 0));
        new Thread(round).start();
        Wait.until("it waits for the database", () -> waits.get() > 0);

        Engine.SQLITE.execute(lab, "UPDATE outbox_lease SET ends_at = " + System.currentTimeMillis());
        Engine.SQLITE.execute(lab, "ALTER TABLE away RENAME TO outbox");

        assertThat(round.get()).isZero();
        assertThat(Relay.relay(database, publisher, line -> {}))
                .as("the holder never came back")
                .isEqualTo(1);
    }

    @ParameterizedTest
    @EnumSource
    void anOrderWhoseEventCannotBeWrittenIsNotPlaced(Engine engine, Sandbox lab) throws Exception {
        Database database = shop(engine, lab);
        engine.execute(lab, "DROP TABLE outbox");

        assertThatThrownBy(() -> Shop.place(database, "order-1")).hasMessageContaining("outbox");

        assertThat(Bank.column(database, "SELECT id FROM orders")).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void severalRelaysSendEachRowOnce(Engine engine, Sandbox lab) throws Exception {
        Topology.declareQueue(lab.channel(), Topology.ORDERS);
        Database database = shop(engine, lab);
        insert(database, Ledger.ids("event-", 3_000), 1);

        IdsTest.inThreads(1, thread -> {
            try (Database own = Database.at(engine.url(lab));
                    ConfirmedPublisher publisher = new ConfirmedPublisher(Broker.at(lab.url()), "relay")) {
                Wait.until("the outbox is empty", () -> {
                    Relay.relay(own, publisher, line -> {}, () -> false); // waits while SQLite is busy
                    return Bank.column(own, UNSENT + " LIMIT 1").isEmpty();
                });
                return thread;
            }
        });

        assertThat(lab.queues().ready(Topology.ORDERS)).isEqualTo(3_000);
    }

    @Test
    void aRelayThatWaitsForAConfirmKeepsItsLeaseAndHoldsUpNoOrder(Sandbox lab) throws Exception {
        Topology.declareQueue(lab.channel(), Topology.ORDERS);
        Database database = shop(Engine.SQLITE, lab);
        Link link = lab.link();
        ConfirmedPublisher slow = publisher(lab, lab.url(link.port()));
        Shop.place(database, "order-1");
        assertThat(Relay.relay(database, slow, line -> {})).isEqualTo(1);
        link.swallowReplies();
        Shop.place(database, "order-2");
        FutureTask<Integer> round = new FutureTask<>(() -> Relay.relay(database, slow, line -> {}));
        new Thread(round).start();
        Wait.until("the broker has it", () -> lab.queues().ready(Topology.ORDERS) == 2);

        letSecondsPass(database, 1_000);
        String inForce = "SELECT holder FROM outbox_lease WHERE ends_at > ?";
        Wait.until(
                "it has extended its lease",
                () -> !Bank.column(database, inForce, System.currentTimeMillis())
                        .isEmpty());

        Database other = shop(Engine.SQLITE, lab);
        assertThat(Shop.place(other, "order-3")).isTrue();
        assertThat(Relay.relay(other, publisher(lab, lab.url()), line -> {})).isZero();
        link.cut();
        assertThat(round.get()).isEqualTo(1);
    }

    @ParameterizedTest
    @EnumSource
    void refusedRowsWaitLongerEachTimeAndHoldUpNoOther(Engine engine, Sandbox lab) throws Exception {
        Topology.declareQueue(lab.channel(), Topology.ORDERS);
        Database database = shop(engine, lab);
        ConfirmedPublisher publisher = publisher(lab, lab.url());
        insert(database, Ledger.ids("too long for a message id ".repeat(10), 600), 1); // more than one round takes
        insert(database, List.of("good"), 2);
        List<String> log = new ArrayList<>();

        assertThat(Relay.relay(database, publisher, log::add) + Relay.relay(database, publisher, log::add))
                .isEqualTo(1);
        assertThat(lab.queues().drainTexts(Topology.ORDERS)).containsExactly("good");
        assertThat(log).hasSize(5).anyMatch(line -> line.contains("Keeping 500, such as too long"));

        engine.execute(lab, "DELETE FROM outbox WHERE id <> (SELECT min(id) FROM outbox)");
        engine.execute(lab, "UPDATE outbox_retries SET refusals = 1");
        for (int seconds : List.of(2, 4, 8, 16, 32, 64, 64)) {
            letSecondsPass(database, 64);
            long before = System.currentTimeMillis();
            Relay.relay(database, publisher, line -> {});
            long retryAt = Long.parseLong(Bank.column(database, "SELECT max(retry_at) FROM outbox_retries")
                    .get(0));
            assertThat(retryAt - seconds * 1_000L).isBetween(before, System.currentTimeMillis());
        }
        Relay.relay(database, publisher, log::add);
        assertThat(log).as("no attempt before its time").hasSize(5);
    }

    /** A broker that is killed in a quorum queue's first second forgets the queue, and the rows would be gone. */
    @Test
    void theRelayPublishesNothingInItsQueuesFirstSecond(Sandbox lab) throws Exception {
        Shop.place(shop(Engine.SQLITE, lab), "order-1");

        Engine.SQLITE.launch(lab, "relay", lab.url(lab.network()), Relay.class).awaitLine("Marked as sent 1");

        Event declared = lab.journal()
                .events(DECLARE_QUEUE.and(event -> event.queue().equals(Topology.ORDERS)))
                .get(0);
        Event published = lab.journal().events(PUBLISH).get(0);
        assertThat(Duration.ofNanos(published.nanos() - declared.nanos())).isGreaterThan(Duration.ofSeconds(1));
    }

    private static Database shop(Engine engine, Sandbox lab) {
        return engine.open(lab, Shop.TABLES).withTables(Outbox.TABLES);
    }

    private static ConfirmedPublisher publisher(Sandbox lab, String url) {
        return lab.closeLater(new ConfirmedPublisher(Broker.at(url), "relay"));
    }

    /** Rows whose body is their id. */
    private static void insert(Database database, List<String> ids, long writtenAt) throws SQLException {
        database.transaction(sql ->
                Database.updateEach(sql, "INSERT INTO outbox VALUES (?, ?, ?)", ids, id -> List.of(id, id, writtenAt)));
    }

    /** Moves the stored times back, which saves waiting for a dead relay's lease or a row's next attempt. */
    private static void letSecondsPass(Database database, int seconds) throws SQLException {
        database.transaction(
                sql -> Database.update(sql, "UPDATE outbox_lease SET ends_at = ends_at - ?", seconds * 1_000)
                        + Database.update(sql, "UPDATE outbox_retries SET retry_at = retry_at - ?", seconds * 1_000));
    }
}
