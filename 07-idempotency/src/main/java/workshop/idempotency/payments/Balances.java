package workshop.idempotency.payments;

import redis.clients.jedis.RedisClient;
import workshop.common.Program;
import workshop.common.Redis;
import workshop.idempotency.Database;
import workshop.idempotency.RedisConsumer;

/** Prints the balances in both stores. */
public final class Balances {
    private Balances() {}

    public static void main(String[] args) {
        Program.run(broker -> {
            try (RedisClient redis = Redis.fromEnvironment();
                    Database database = Database.at(Database.FILE)) {
                System.out.println("Redis: " + RedisConsumer.balances(redis));
                System.out.println("SQL:   " + SqlConsumer.balances(database));
            }
        });
    }
}
