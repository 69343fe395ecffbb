package workshop.idempotency;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static workshop.idempotency.Engine.POSTGRES;
import static workshop.idempotency.Store.Result.APPLIED;
import static workshop.idempotency.Store.Result.REFUSED;

import com.rabbitmq.client.Channel;
import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import workshop.common.Problem;
import workshop.idempotency.outbox.Relay;
import workshop.idempotency.payments.SqlConsumer;
import workshop.idempotency.sql.SqlErrors;
import workshop.lab.Child;
import workshop.lab.LabTest;
import workshop.lab.Ledger;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

/** What only a database server can do to a consumer: have users, refuse text, restart and freeze. */
@LabTest
class PostgresTest {
    private static final List<Payment> ONE = List.of(Bank.payment("payment-1"));
    private static final List<String> IDS = Ledger.ids("payment-", 20);

    @Test
    void aUserWhoMayNotCreateTablesWorksOnceTheyExist(Sandbox lab) throws Exception {
        String user = "clerk_" + UUID.randomUUID().toString().substring(0, 8);
        POSTGRES.execute(lab, "CREATE USER " + user + " PASSWORD 's3cret'");
        String url = lab.postgresUrl().replaceFirst("\\?.*", "?user=" + user + "&password=s3cret");
        Database database = lab.closeLater(Database.at(url));

        assertThatThrownBy(() -> new SqlConsumer(database, Store.WINDOW))
                .isInstanceOf(Problem.class)
                .hasMessageContaining("may not create it", "CREATE TABLE done");

        POSTGRES.open(lab, SqlConsumer.TABLES);
        Store store = new SqlConsumer(database, Store.WINDOW);
        assertThatThrownBy(() -> store.apply(ONE))
                .isInstanceOf(Store.Unavailable.class)
                .hasMessageContaining("permission denied");
        assertThat(adviceOn(database, "SELECT id FROM done")).contains("grant").doesNotContain("is up");
        assertThat(adviceOn(database, "SELECT id FROM absent"))
                .contains("create")
                .doesNotContain("is up");

        POSTGRES.execute(lab, "GRANT SELECT, INSERT, UPDATE, DELETE ON done, balances TO " + user);
        assertThat(store.apply(ONE)).containsExactly(APPLIED);

        POSTGRES.execute(lab, """
                ALTER TABLE balances ENABLE ROW LEVEL SECURITY;
                CREATE POLICY open_accounts ON balances USING (account <> 'frozen')""");
        assertThat(store.apply(List.of(Bank.payment("frozen"), Bank.payment("open"))))
                .containsExactly(REFUSED, APPLIED);

        Child stranger = Engine.launchAt(url + "-wrong", lab, "shop", lab.url(), Shop.class);
        assertThat(stranger.awaitExit()).isEqualTo(1);
        assertThat(stranger.output()).contains("password authentication failed").doesNotContain("s3cret", "\tat ");
    }

    @Test
    void whatATriggerRaisesIsThePaymentsFaultUnlessItNamesAnOutage(Sandbox lab) throws Exception {
        Store store = new SqlConsumer(POSTGRES.open(lab, List.of()), Store.WINDOW);
        POSTGRES.execute(lab, """
                CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE USING ERRCODE = new.account; END';
                CREATE CONSTRAINT TRIGGER refuse AFTER INSERT ON balances INITIALLY DEFERRED
                    FOR EACH ROW WHEN (length(new.account) = 5) EXECUTE FUNCTION refuse()""");

        assertThat(store.apply(Stream.of("U0001", "42501", "55000", "23502", "ordinary")
                        .map(Bank::payment)
                        .toList()))
                .containsExactly(REFUSED, REFUSED, REFUSED, REFUSED, APPLIED);
        assertThatThrownBy(() -> store.apply(List.of(Bank.payment("40001")))).isInstanceOf(Store.Unavailable.class);
    }

    @Test
    void aTriggerThatFailsForOneAccountRefusesThatPaymentOnly(Sandbox lab) throws Exception {
        Store store = new SqlConsumer(POSTGRES.open(lab, List.of()), Store.WINDOW);
        POSTGRES.execute(lab, """
                CREATE TABLE owners AS VALUES ('single', 'Ann'), ('joint', 'Bo'), ('joint', 'Cy');
                CREATE TABLE audit (owner TEXT NOT NULL);
                CREATE FUNCTION audit() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN
                    INSERT INTO audit VALUES ((SELECT column2 FROM owners WHERE column1 = new.account));
                    RETURN new; END';
                CREATE TRIGGER audit BEFORE INSERT ON balances FOR EACH ROW EXECUTE FUNCTION audit()""");

        assertThat(store.apply(Stream.of("unowned", "joint", "single")
                        .map(Bank::payment)
                        .toList()))
                .containsExactly(REFUSED, REFUSED, APPLIED);

        POSTGRES.execute(lab, "DROP TABLE audit");
        assertThatThrownBy(() -> store.apply(ONE)).isInstanceOf(Store.Unavailable.class);
    }

    @Test
    void theServerEndsAWaitForALockBeforeWeGiveUpOnTheConnection(Sandbox lab) throws Exception {
        Database kept = lab.closeLater(Database.at(lab.postgresUrl() + "&socketTimeout=4"));
        HikariDataSource pool = lab.closeLater(new HikariDataSource());
        pool.setJdbcUrl(lab.postgresUrl());
        pool.setMaximumPoolSize(1);

        assertThat(Bank.column(Database.at(pool), "SHOW lock_timeout")).containsExactly("5s");
        assertThat(Bank.column(POSTGRES.open(lab, List.of()), "SHOW lock_timeout"))
                .containsExactly("5s");
        assertThat(Bank.column(kept, "SHOW lock_timeout")).containsExactly("2s");
        try (Connection returned = pool.getConnection()) {
            assertThat(Database.query(returned, "SHOW lock_timeout", row -> row.getString(1)))
                    .containsExactly("0");
        }
    }

    @Test
    void textThatPostgresCannotStoreOrIndexIsParked(Sandbox lab) throws Exception {
        Store store = new SqlConsumer(POSTGRES.open(lab, List.of()), Store.WINDOW);
        assertThat(store.apply(List.of(new Payment("a\0b", "account", 1), new Payment("id", "a\0b", 1), ONE.get(0))))
                .containsExactly(REFUSED, REFUSED, APPLIED);

        Child tracker =
                POSTGRES.launch(lab, "tracker", lab.url(), OrderTracker.class).awaitLine("Waiting for events");
        String tooLongToIndex =
                Stream.generate(() -> UUID.randomUUID().toString()).limit(300).collect(Collectors.joining());
        List<String> bad = List.of("a\0b CREATED", tooLongToIndex + " CREATED");
        Channel channel = lab.channel();
        for (String event : List.of(bad.get(0), bad.get(1), "order-1 CREATED")) {
            channel.basicPublish("", Topology.ORDERS, null, event.getBytes(UTF_8));
        }

        tracker.awaitLine("order-1 CREATED: entered");
        Wait.until("two are parked", () -> lab.queues().ready(Topology.parked(Topology.ORDERS)) == 2);
        assertThat(lab.queues().drainTexts(Topology.parked(Topology.ORDERS))).containsExactlyInAnyOrderElementsOf(bad);
    }

    /** The SQL row of the crash matrix. A trigger stops the consumer's transaction before or after the credit. */
    @Test
    void aConsumerKilledInsideItsTransactionLeavesOneEffect(Sandbox lab) throws Exception {
        Database database = POSTGRES.open(lab, SqlConsumer.TABLES);
        Topology.declarePayments(lab.channel());
        Bank.send(lab, Topology.FOR_SQL, IDS);
        POSTGRES.execute(lab, """
                CREATE TABLE gate ();
                CREATE FUNCTION pass() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN DELETE FROM gate; RETURN new; END'""");
        String stopped = "SELECT pid FROM pg_locks WHERE relation = 'gate'::regclass AND NOT granted";

        for (String moment : List.of("BEFORE", "AFTER")) {
            POSTGRES.execute(
                    lab, "CREATE OR REPLACE TRIGGER stop " + moment + " INSERT ON balances EXECUTE FUNCTION pass()");
            try (AutoCloseable gate = POSTGRES.lock(lab, "gate")) {
                Child doomed = Bank.POSTGRES.launch(lab, lab.url());
                Wait.until(
                        "it is stopped", () -> !Bank.column(database, stopped).isEmpty());
                doomed.kill();
            }
        }
        Child survivor = Bank.POSTGRES.launch(lab, lab.url());

        Wait.until("all are handled", () -> Bank.handled(survivor) == IDS.size());
        assertThat(Bank.POSTGRES.ledger(lab, IDS).report())
                .isEqualTo("Sent 20 payments. Done: 20. None lost, none done twice.");
    }

    @Test
    void everyMainWaitsOutARestartAndNoticesAFreeze(Sandbox lab) throws Exception {
        String url = lab.postgresUrl() + "&socketTimeout=4"; // sooner than the default of 10
        List<Child> mains = new ArrayList<>();
        for (Class<?> main : List.of(SqlConsumer.class, OrderTracker.class, Relay.class)) {
            mains.add(Engine.launchAt(url, lab, main.getSimpleName(), lab.url(), main));
        }
        mains.forEach(main -> main.awaitLine("Ctrl-C stops"));

        lab.postgres().kill();
        giveWork(lab, IDS, "order-1 CREATED");
        mains.forEach(main -> main.awaitLine(Bank.OUTAGE));
        lab.postgres().start();

        Shop.place(POSTGRES.open(lab, Shop.TABLES), "order-2");
        mains.get(1).awaitLine("order-1 CREATED: entered").awaitLine("order-2 CREATED: entered");
        mains.get(2).awaitLine("Marked as sent 1");
        Wait.until("all are handled", () -> Bank.handled(mains.get(0)) == IDS.size());
        assertThat(Bank.POSTGRES.ledger(lab, IDS).isExact()).isTrue();

        HikariDataSource pool = lab.closeLater(new HikariDataSource());
        pool.setJdbcUrl(url);
        List<Long> saidBefore =
                mains.stream().map(main -> main.count(Bank.OUTAGE)).toList();
        assertThatThrownBy(() -> Database.at(pool).transaction(sql -> {
                    lab.postgres().freeze();
                    giveWork(lab, List.of("late"), "order-3 CREATED");
                    return Database.update(sql, "DELETE FROM done");
                }))
                .hasRootCauseMessage("Read timed out");
        for (int i = 0; i < mains.size(); i++) {
            mains.get(i).awaitLines(Bank.OUTAGE, saidBefore.get(i).intValue() + 1);
        }
        mains.stream()
                .map(main -> CompletableFuture.runAsync(main::ctrlC, job -> new Thread(job).start()))
                .toList()
                .forEach(CompletableFuture::join);
        lab.postgres().thaw();

        Wait.until(
                "both are back",
                () -> lab.queues().ready(Topology.FOR_SQL) == 1 && lab.queues().ready(Topology.ORDERS) == 1);
        assertThat(lab.queues().ready(Topology.parked(Topology.FOR_SQL))
                        + lab.queues().ready(Topology.parked(Topology.ORDERS)))
                .isZero();
        mains.forEach(main -> assertThat(main.output())
                .contains(Bank.OUTAGE + ": The database failed")
                .doesNotContain("\tat ", "password="));
    }

    private static String adviceOn(Database database, String query) {
        return SqlErrors.problem(catchThrowableOfType(SQLException.class, () -> Bank.column(database, query)))
                .getMessage();
    }

    private static void giveWork(Sandbox lab, List<String> payments, String event) {
        try {
            Bank.send(lab, Topology.FOR_SQL, payments);
            lab.queues().publish("", Topology.ORDERS, List.of(event));
        } catch (Exception e) {
            throw new AssertionError(e);
        }
    }
}
