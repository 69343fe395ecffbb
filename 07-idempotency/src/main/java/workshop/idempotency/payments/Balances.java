package workshop.idempotency.payments;

import java.sql.SQLException;
import redis.clients.jedis.RedisClient;
import workshop.common.Program;
import workshop.common.Redis;
import workshop.idempotency.Database;
import workshop.idempotency.RedisConsumer;
import workshop.idempotency.sql.SqlErrors;

/** Prints the balances in both stores. */
public final class Balances {
    private Balances() {}

    public static void main(String[] args) {
        Program.run(broker -> {
            try (RedisClient redis = Redis.fromEnvironment();
                    Database database = Database.fromEnvironment().withTables(SqlConsumer.TABLES)) {
                System.out.println("Redis: " + RedisConsumer.balances(redis));
                System.out.println("SQL:   " + SqlConsumer.balances(database));
            } catch (SQLException e) {
                throw SqlErrors.problem(e);
            }
        });
    }
}
