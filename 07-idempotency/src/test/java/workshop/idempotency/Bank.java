package workshop.idempotency;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.nio.file.Files;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import redis.clients.jedis.RedisClient;
import workshop.common.Redis;
import workshop.idempotency.payments.SpringConsumer;
import workshop.idempotency.payments.SqlConsumer;
import workshop.lab.Child;
import workshop.lab.Ledger;
import workshop.lab.Sandbox;

/** The consumers and their stores, seen from outside. Each test payment is one cent to an account named after its id. */
enum Bank {
    REDIS(Topology.FOR_REDIS, RedisConsumer.class),
    SQL(Topology.FOR_SQL, SqlConsumer.class),
    SPRING(Topology.FOR_REDIS, SpringConsumer.class);

    final String queue;
    final Class<?> main;

    Bank(String queue, Class<?> main) {
        this.queue = queue;
        this.main = main;
    }

    static RedisClient redis(Sandbox lab) {
        return lab.closeLater(Redis.at(lab.redisUrl()));
    }

    static Database database(Sandbox lab) {
        return lab.closeLater(Database.at(lab.folder().resolve(Database.FILE)));
    }

    static Payment payment(String id) {
        return new Payment(id, id, 1);
    }

    /** Sends a one-cent payment for each id, and waits for the confirms. */
    static void send(Sandbox lab, String queue, List<String> ids) throws Exception {
        Channel channel = lab.channel();
        channel.confirmSelect();
        for (String id : ids) {
            channel.basicPublish("", queue, withId(id), payment(id).body(""));
        }
        channel.waitForConfirmsOrDie(30_000);
    }

    static AMQP.BasicProperties withId(String id) {
        return new AMQP.BasicProperties.Builder().messageId(id).deliveryMode(2).build();
    }

    /** A killed JVM leaves SQLite's unpacked library behind, so each gets a folder that the lab deletes. */
    static Child launch(Sandbox lab, String label, String url, Class<?> main, String... arguments) throws IOException {
        String own = Files.createTempDirectory(lab.folder(), "sqlite").toString();
        return lab.launch(
                label, Map.of("RABBITMQ_URL", url, "-Dorg.sqlite.tmpdir", own, "-Xmx128m", ""), main, arguments);
    }

    /** How many messages these consumers have given to their store. */
    static int handled(Child... consumers) {
        return Stream.of(consumers)
                .flatMap(consumer -> consumer.lines().stream())
                .filter(line -> line.startsWith("Batch of "))
                .mapToInt(line -> Integer.parseInt(line.replaceAll("Batch of |:.*", "")))
                .sum();
    }

    /** Keeps every other connection from writing until it is closed. */
    static AutoCloseable lockDatabase(Sandbox lab) throws SQLException {
        java.sql.Connection sql = lab.closeLater(
                DriverManager.getConnection("jdbc:sqlite:" + lab.folder().resolve(Database.FILE)));
        Database.update(sql, "BEGIN IMMEDIATE");
        return sql;
    }

    static List<String> column(Database database, String query, Object... values) throws SQLException {
        return database.transaction(sql -> Database.query(sql, query, row -> row.getString(1), values));
    }

    Child launch(Sandbox lab, String url) throws IOException {
        lab.redis();
        return launch(lab, toString(), url, main);
    }

    Store store(Sandbox lab, Duration window) {
        return this != SQL ? new RedisConsumer(redis(lab), window) : new SqlConsumer(database(lab), window);
    }

    Map<String, Long> balances(Sandbox lab) throws SQLException {
        if (this != SQL) {
            try (RedisClient redis = Redis.at(lab.redisUrl())) {
                return RedisConsumer.balances(redis);
            }
        }
        try (Database database = Database.at(lab.folder().resolve(Database.FILE))) {
            return SqlConsumer.balances(database);
        }
    }

    Ledger ledger(Sandbox lab, List<String> sent) throws SQLException {
        return ledger(sent, balances(lab));
    }

    static Ledger ledger(List<String> sent, Map<String, Long> balances) {
        Ledger ledger = new Ledger("payments");
        ledger.confirmed(sent);
        balances.forEach((account, cents) -> {
            for (int effect = 0; effect < cents; effect++) {
                ledger.applied(account);
            }
        });
        return ledger;
    }
}
