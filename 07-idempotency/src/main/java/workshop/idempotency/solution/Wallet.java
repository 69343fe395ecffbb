package workshop.idempotency.solution;

import java.util.List;
import redis.clients.jedis.RedisClient;
import workshop.idempotency.Payment;
import workshop.idempotency.RedisConsumer;
import workshop.idempotency.Store;

/** Credits a payment to its account. The claim and the credit are one step, which a crash cannot split. */
public final class Wallet {
    private Wallet() {}

    /** Several consumers call this at once. Each acks the message when it returns. */
    public static void credit(RedisClient redis, Payment payment) {
        String marker = RedisConsumer.MARKER + payment.id();
        long seconds = Store.WINDOW.toSeconds();
        // The credit comes before the marker because an error would end the script and undo nothing.
        String script = """
                if redis.call('EXISTS', KEYS[1]) == 0 then
                  redis.call('HINCRBY', KEYS[2], ARGV[1], ARGV[2])
                  redis.call('SET', KEYS[1], 1, 'EX', ARGV[3])
                end
                """;
        List<String> arguments = List.of(payment.account(), Long.toString(payment.cents()), Long.toString(seconds));
        redis.eval(script, List.of(marker, RedisConsumer.BALANCES), arguments);
    }
}
