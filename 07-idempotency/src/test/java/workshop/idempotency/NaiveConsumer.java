package workshop.idempotency;

import java.util.Collections;
import redis.clients.jedis.RedisClient;
import workshop.common.Program;
import workshop.common.Redis;
import workshop.idempotency.Store.Result;
import workshop.idempotency.payments.PrintingStore;

/** Acks after the work, as it should, but keeps no markers. Do not copy it. */
final class NaiveConsumer {
    static final String QUEUE = "lesson07.payments.naive";
    static final String BALANCES = "lesson07.naive-balances";

    private NaiveConsumer() {}

    public static void main(String[] args) {
        Program.run(broker -> {
            try (RedisClient redis = Redis.fromEnvironment()) {
                PrintingStore.consumeUntilCtrlC(broker, QUEUE, batch -> {
                    batch.forEach(payment -> redis.hincrBy(BALANCES, payment.account(), payment.cents()));
                    return Collections.nCopies(batch.size(), Result.APPLIED);
                });
            }
        });
    }
}
