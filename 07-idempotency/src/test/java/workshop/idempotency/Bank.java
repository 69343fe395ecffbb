package workshop.idempotency;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import java.io.IOException;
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
    POSTGRES(Topology.FOR_SQL, SqlConsumer.class),
    SPRING(Topology.FOR_REDIS, SpringConsumer.class);

    /** What a program says when it starts to wait for its store. */
    static final String OUTAGE = "Waiting out an outage";

    final String queue;
    final Class<?> main;

    Bank(String queue, Class<?> main) {
        this.queue = queue;
        this.main = main;
    }

    static RedisClient redis(Sandbox lab) {
        return lab.closeLater(Redis.at(lab.redisUrl()));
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

    /** How many messages these consumers have given to their store. */
    static int handled(Child... consumers) {
        return Stream.of(consumers)
                .flatMap(consumer -> consumer.lines().stream())
                .filter(line -> line.startsWith("Batch of "))
                .mapToInt(line -> Integer.parseInt(line.replaceAll("Batch of |:.*", "")))
                .sum();
    }

    static List<String> column(Database database, String query, Object... values) throws SQLException {
        return database.transaction(sql -> Database.query(sql, query, row -> row.getString(1), values));
    }

    boolean usesRedis() {
        return queue.equals(Topology.FOR_REDIS);
    }

    private Engine engine() {
        return this == POSTGRES ? Engine.POSTGRES : Engine.SQLITE;
    }

    Child launch(Sandbox lab, String url) throws IOException {
        lab.redis();
        return engine().launch(lab, toString(), url, main);
    }

    Store store(Sandbox lab, Duration window) {
        return usesRedis()
                ? new RedisConsumer(redis(lab), window)
                : new SqlConsumer(engine().open(lab, List.of()), window);
    }

    /** The store takes no payment until the result is closed. */
    AutoCloseable beginOutage(Sandbox lab) throws SQLException {
        if (!usesRedis()) {
            return engine().lock(lab, "done");
        }
        lab.redis().kill();
        return lab.redis()::start;
    }

    Map<String, Long> balances(Sandbox lab) throws SQLException {
        if (usesRedis()) {
            try (RedisClient redis = Redis.at(lab.redisUrl())) {
                return RedisConsumer.balances(redis);
            }
        }
        try (Database database = Database.at(engine().url(lab))) {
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
