package workshop.idempotency;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static workshop.idempotency.Store.Result.APPLIED;
import static workshop.idempotency.Store.Result.REFUSED;
import static workshop.idempotency.Store.Result.REPEAT;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CyclicBarrier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import workshop.common.Broker;
import workshop.common.ConfirmedPublisher;
import workshop.common.Problem;
import workshop.idempotency.outbox.Outbox;
import workshop.idempotency.outbox.Relay;
import workshop.idempotency.payments.SqlConsumer;
import workshop.idempotency.sql.SqlErrors;
import workshop.lab.LabTest;
import workshop.lab.Ledger;
import workshop.lab.Sandbox;

/** What must hold on SQLite and on PostgreSQL alike. */
@LabTest
class SqlTest {
    private static final List<Payment> ONE = List.of(Bank.payment("payment-1"));

    @ParameterizedTest
    @EnumSource
    void aTriggerThatRaisesForOneAccountRefusesThatPaymentOnly(Engine engine, Sandbox lab) throws Exception {
        Database database = engine.open(lab, SqlConsumer.TABLES);
        engine.refuse(lab, "INSERT ON balances", "new.account = 'payment-500'");
        List<String> ids = Ledger.ids("payment-", 1_000);

        List<Store.Result> results = new SqlConsumer(database, Store.WINDOW)
                .apply(ids.stream().map(Bank::payment).toList());

        assertThat(results).containsOnlyOnce(REFUSED).containsOnly(APPLIED, REFUSED);
        assertThat(results.indexOf(REFUSED)).isEqualTo(ids.indexOf("payment-500"));
        assertThat(Bank.ledger(ids, SqlConsumer.balances(database)).lost()).containsExactly("payment-500");
    }

    @ParameterizedTest
    @EnumSource
    void aRowThatATriggerSkipsCountsAsRefused(Engine engine, Sandbox lab) throws Exception {
        Database database =
                engine.open(lab, Shop.TABLES).withTables(Outbox.TABLES).withTables(OrderTracker.TABLES);
        Store store = new SqlConsumer(database, Store.WINDOW);
        OrderEvent event = OrderEvent.from("order-1 CREATED");

        for (String table : List.of("balances", "done")) {
            engine.skip(lab, "INSERT ON " + table);
            assertThat(store.apply(ONE)).as(table).containsExactly(REFUSED);
            engine.allow(lab, table);
        }
        for (String table : List.of("orders", "outbox", "order_states", "order_events", "order_history")) {
            engine.skip(lab, "INSERT ON " + table);
            assertThatThrownBy(() -> {
                        Shop.place(database, "order-1");
                        database.transaction(sql -> OrderTracker.apply(sql, event));
                    })
                    .hasMessageContaining(table)
                    .isInstanceOfSatisfying(
                            SQLException.class,
                            e -> assertThat(SqlErrors.blamesTheData(e)).isTrue());
            engine.allow(lab, table);
        }

        assertThat(store.apply(ONE)).containsExactly(APPLIED);
    }

    @ParameterizedTest
    @EnumSource
    void aFaultOfTheSetUpRefusesNoPayment(Engine engine, Sandbox lab) throws Exception {
        Store store = new SqlConsumer(engine.open(lab, List.of()), Duration.ofDays(1));

        engine.execute(lab, "ALTER TABLE balances RENAME TO kept");
        assertThatThrownBy(() -> store.apply(ONE))
                .isInstanceOf(Store.Unavailable.class)
                .hasMessageContaining("balances");

        engine.execute(lab, "CREATE TABLE balances (account TEXT PRIMARY KEY, cents BIGINT, currency TEXT NOT NULL)");
        assertThatThrownBy(() -> store.apply(ONE))
                .isInstanceOf(Store.Unavailable.class)
                .hasMessageContaining("currency");

        engine.execute(lab, "DROP TABLE balances; ALTER TABLE kept RENAME TO balances");
        engine.execute(lab, "INSERT INTO done VALUES ('ancient', 0)");
        engine.refuse(lab, "DELETE ON done", "true");
        assertThatThrownBy(() -> store.apply(ONE))
                .isInstanceOf(Store.Unavailable.class)
                .hasMessageContaining("old markers");

        engine.execute(lab, "UPDATE done SET done_at = " + System.currentTimeMillis());
        assertThat(store.apply(ONE)).containsExactly(APPLIED);
    }

    @ParameterizedTest
    @EnumSource
    void instancesThatStartTogetherAllStart(Engine engine, Sandbox lab) {
        String url = engine.url(lab);
        CyclicBarrier together = new CyclicBarrier(8);

        List<Store.Result> results = IdsTest.inThreads(1, thread -> {
            try (Database database = Database.at(url)) {
                together.await();
                database.withTables(Outbox.TABLES);
                return new SqlConsumer(database, Store.WINDOW)
                        .applyPatiently(ONE, () -> false)
                        .get(0);
            }
        });

        assertThat(results).containsOnlyOnce(APPLIED).containsOnly(APPLIED, REPEAT);
    }

    @ParameterizedTest
    @EnumSource
    void aSmallPoolServesManyThreadsAndGetsEveryConnectionBack(Engine engine, Sandbox lab) throws Exception {
        HikariDataSource pool = lab.closeLater(new HikariDataSource());
        pool.setJdbcUrl(engine.url(lab));
        pool.setMaximumPoolSize(2);
        Database database = Database.at(pool);
        Store store = new SqlConsumer(database, Store.WINDOW);
        store.apply(List.of(new Payment("savings", "full", Long.MAX_VALUE)));

        List<List<Store.Result>> results = IdsTest.inThreads(
                1,
                thread -> store.applyPatiently(
                        List.of(new Payment("payment-" + thread, "shared", 1), new Payment("too much", "full", 1)),
                        () -> false));
        store.close();

        assertThat(results).containsOnly(List.of(APPLIED, REFUSED));
        assertThat(pool.getHikariPoolMXBean().getActiveConnections()).isZero();
        assertThat(SqlConsumer.balances(database)).isEqualTo(Map.of("full", Long.MAX_VALUE, "shared", 8L));
    }

    /** PostgreSQL would end a deadlock by failing one of the batches, and nothing here tries again. */
    @Test
    void consumersWithTheSamePaymentsInOtherOrdersDoNotDeadlock(Sandbox lab) throws Exception {
        Database database = Engine.POSTGRES.open(lab, SqlConsumer.TABLES);
        CyclicBarrier together = new CyclicBarrier(8);

        IdsTest.inThreads(1, thread -> {
            try (Store store = new SqlConsumer(Database.at(lab.postgresUrl()), Store.WINDOW)) {
                // First all eight have the same ids. Then they have their own ids, and share the accounts.
                for (String prefix : List.of("shared-", "own-" + thread + "-")) {
                    List<Payment> batch = new ArrayList<>();
                    Ledger.ids("account-", 300).forEach(name -> batch.add(new Payment(prefix + name, name, 1)));
                    Collections.shuffle(batch, new Random(thread));
                    together.await(30, SECONDS);
                    store.apply(batch);
                }
                return thread;
            }
        });

        assertThat(SqlConsumer.balances(database).values()).hasSize(300).containsOnly(9L);
    }

    @Test
    void aFileFromTheFirstReleaseOpensWithAllThatItHolds(Sandbox lab) throws Exception {
        Engine.SQLITE.execute(lab, """
                CREATE TABLE done (id TEXT PRIMARY KEY, done_at BIGINT NOT NULL);
                CREATE INDEX done_by_age ON done (done_at);
                CREATE TABLE balances (
                    account TEXT PRIMARY KEY, cents BIGINT NOT NULL CHECK (cents <= 9223372036854775807));
                CREATE TABLE orders (id TEXT PRIMARY KEY);
                CREATE TABLE order_states (order_id TEXT PRIMARY KEY, state TEXT NOT NULL);
                CREATE TABLE order_history (order_id TEXT NOT NULL, state TEXT NOT NULL);
                CREATE TABLE order_events (order_id TEXT, step TEXT, PRIMARY KEY (order_id, step));
                CREATE TABLE outbox (id TEXT PRIMARY KEY, body TEXT NOT NULL, written_at BIGINT NOT NULL);
                CREATE INDEX outbox_by_age ON outbox (written_at);
                INSERT INTO done VALUES ('payment-1', unixepoch() * 1000);
                INSERT INTO balances VALUES ('payment-1', 1);
                INSERT INTO orders VALUES ('order-1');
                INSERT INTO outbox VALUES ('event-1', 'order-1 CREATED', 1);
                INSERT INTO order_events VALUES ('order-1', 'PAID')""");
        Topology.declareQueue(lab.channel(), Topology.ORDERS);
        Database database = Engine.SQLITE.open(lab, Shop.TABLES).withTables(Outbox.TABLES);
        database.withTables(OrderTracker.TABLES);

        assertThat(new SqlConsumer(database, Store.WINDOW).apply(ONE)).containsExactly(REPEAT);
        assertThat(SqlConsumer.balances(database)).isEqualTo(Map.of("payment-1", 1L));
        assertThat(Shop.place(database, "order-1")).isFalse();
        Relay.relay(database, lab.closeLater(new ConfirmedPublisher(Broker.at(lab.url()), "relay")), line -> {});
        OrderEvent event =
                OrderEvent.from(lab.queues().drainTexts(Topology.ORDERS).get(0));
        database.transaction(sql -> OrderTracker.apply(sql, event));
        assertThat(Engine.SQLITE.history(database, "order-1")).containsExactly("CREATED", "PAID");
    }

    @Test
    void eachExampleCreatesOnlyItsOwnTables(Sandbox lab) throws SQLException {
        Database database = Engine.SQLITE.open(lab, List.of());

        new SqlConsumer(database, Store.WINDOW).close();

        assertThat(Bank.column(database, "SELECT name FROM sqlite_schema WHERE type = 'table'"))
                .containsExactlyInAnyOrder("done", "balances");
    }

    @Test
    void aUrlThatCannotBeUsedIsRefusedWithoutItsPassword() {
        for (String url : List.of(
                "postgres://shop:s3cret@127.0.0.1:1/shop",
                "jdbc:postgresql://shop:s3cret@127.0.0.1:1/shop",
                "jdbc:postgresql://127.0.0.1:1?password=s3cret",
                "jdbc:postgresql://127.0.0.1:1/shop/?password=s3cret",
                "jdbc:postgresql://127.0.0.1:1/shop&password=s3cret",
                "jdbc:postgresql://127.0.0.1:1/shop?user=shop;password=s3cret",
                "jdbc:postgresql://127.0.0.1:1/shop?password=s3cret%",
                "jdbc:postgresql://127.0.0.1:99999/shop?password=s3cret",
                "jdbc:nosuch://127.0.0.1:1/shop?password=s3cret")) {
            assertThatThrownBy(() -> Database.at(url).close(), "%s", url)
                    .isInstanceOf(Problem.class)
                    .hasMessageContaining("DATABASE_URL")
                    .hasMessageNotContaining("s3cret")
                    .hasNoCause();
        }
    }
}
