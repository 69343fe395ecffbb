package workshop.idempotency;

import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import redis.clients.jedis.RedisClient;
import workshop.common.Redis;
import workshop.lab.Ledger;
import workshop.lab.Sandbox;

/** The two stores, seen from outside. Each test payment is one cent to an account named after its id. */
enum Bank {
    REDIS(Topology.FOR_REDIS, RedisConsumer.class),
    SQL(Topology.FOR_SQL, SqlConsumer.class);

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

    Store store(Sandbox lab, Duration window) {
        return this == REDIS ? new RedisConsumer(redis(lab), window) : new SqlConsumer(database(lab), window);
    }

    Map<String, Long> balances(Sandbox lab) throws SQLException {
        if (this == REDIS) {
            try (RedisClient redis = Redis.at(lab.redisUrl())) {
                return RedisConsumer.balances(redis);
            }
        }
        try (Database database = Database.at(lab.folder().resolve(Database.FILE))) {
            return SqlConsumer.balances(database);
        }
    }

    Ledger ledger(Sandbox lab, List<String> sent) throws SQLException {
        Ledger ledger = new Ledger("payments");
        ledger.confirmed(sent);
        balances(lab).forEach((account, cents) -> {
            for (int effect = 0; effect < cents; effect++) {
                ledger.applied(account);
            }
        });
        return ledger;
    }
}
