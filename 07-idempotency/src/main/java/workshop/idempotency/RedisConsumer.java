package workshop.idempotency;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.exceptions.JedisException;
import workshop.common.Program;
import workshop.common.Redis;
import workshop.idempotency.payments.PrintingStore;

/**
 * Adds each payment to a balance in Redis, once. To start it:
 * {@code new BatchConsumer(connection, queue, new RedisConsumer(redis, Store.WINDOW))}.
 */
public final class RedisConsumer implements Store {
    public static final String BALANCES = "lesson07.balances";
    public static final String MARKER = "lesson07.done.";

    /** Nothing runs between a script's commands. But an error undoes none of them, so the script tidies up itself. */
    private static final String SCRIPT = """
            local results = {}
            for i = 1, #KEYS - 1 do
              local marker, account, cents = KEYS[i + 1], ARGV[2 * i], ARGV[2 * i + 1]
              results[i] = 'REPEAT'
              if redis.call('SET', marker, 1, 'NX', 'PX', ARGV[1]) then
                results[i] = 'APPLIED'
                local reply = redis.pcall('HINCRBY', KEYS[1], account, cents)
                if type(reply) == 'table' then -- an error
                  redis.call('DEL', marker)
                  if not (reply.err:find('overflow') or reply.err:find('not an integer')) then
                    return reply -- not this payment's fault
                  end
                  results[i] = 'REFUSED'
                end
              end
            end
            return results
            """;

    private final RedisClient redis;
    private final Duration window;

    /** Markers expire after the window. The client stays the caller's to close. */
    public RedisConsumer(RedisClient redis, Duration window) {
        this.redis = redis;
        this.window = window;
    }

    public static void main(String[] args) {
        Program.run(broker -> {
            try (RedisClient redis = Redis.fromEnvironment()) {
                PrintingStore.consumeUntilCtrlC(broker, Topology.FOR_REDIS, new RedisConsumer(redis, WINDOW));
            }
        });
    }

    /** One round trip for the whole batch. */
    @Override
    public List<Result> apply(List<Payment> batch) throws Unavailable {
        List<String> keys = new ArrayList<>(List.of(BALANCES));
        List<String> arguments = new ArrayList<>(List.of(Long.toString(window.toMillis())));
        for (Payment payment : batch) {
            keys.add(MARKER + payment.id());
            arguments.add(payment.account());
            arguments.add(Long.toString(payment.cents()));
        }
        try {
            List<?> results = (List<?>) redis.eval(SCRIPT, keys, arguments);
            return results.stream().map(name -> Result.valueOf((String) name)).toList();
        } catch (JedisException e) {
            throw new Unavailable("Redis failed: " + e.getMessage(), e);
        }
    }

    /** Cents by account. */
    public static Map<String, Long> balances(RedisClient redis) {
        Map<String, Long> balances = new TreeMap<>();
        redis.hgetAll(BALANCES).forEach((account, cents) -> balances.put(account, Long.valueOf(cents)));
        return balances;
    }
}
