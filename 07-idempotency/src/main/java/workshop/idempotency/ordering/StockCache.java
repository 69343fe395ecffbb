package workshop.idempotency.ordering;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.exceptions.JedisException;
import workshop.common.Program;
import workshop.common.Redis;
import workshop.idempotency.Topology;

/** Caches stock levels from events such as {@code tea v2 40}, and never goes back to an older version. */
public final class StockCache {
    public static final String ITEM = "lesson07.stock.";

    /** Lua's numbers are doubles, which are exact to 15 digits. */
    private static final Pattern EVENT = Pattern.compile("(\\S+) v(\\d{1,15}) (\\d+)");

    private static final String UPDATE = """
            local kind = redis.call('TYPE', KEYS[1]).ok
            if kind ~= 'hash' and kind ~= 'none' then return 'FOREIGN' end
            local cached = tonumber(redis.call('HGET', KEYS[1], 'version') or -1)
            if not cached then return 'FOREIGN' end
            if cached >= tonumber(ARGV[1]) then return 'NOT_NEWER' end
            redis.call('HSET', KEYS[1], 'version', ARGV[1], 'quantity', ARGV[2])
            return 'CACHED'
            """;

    private StockCache() {}

    public static void main(String[] args) {
        Program.run(broker -> {
            try (RedisClient redis = Redis.fromEnvironment()) {
                EventConsumer.consumeUntilCtrlC(
                        broker,
                        Topology.STOCK,
                        JedisException.class::isInstance,
                        text -> System.out.println(text + (update(redis, text) ? ": cached" : ": not newer")));
            }
        });
    }

    /** Says whether the event was newer. The key never expires: with its version gone, a stale event would get in. */
    public static boolean update(RedisClient redis, String text) {
        Matcher event = EVENT.matcher(text.strip());
        if (!event.matches()) {
            throw new IllegalArgumentException("it is not an item, a version and a quantity, as in 'tea v2 40'");
        }
        String key = ITEM + event.group(1);
        Object answer = redis.eval(UPDATE, List.of(key), List.of(event.group(2), event.group(3)));
        if (answer.equals("FOREIGN")) { // trouble with this item alone, so it must not hold up the others
            throw new IllegalArgumentException("the key " + key + " holds something other than a stock level");
        }
        return answer.equals("CACHED");
    }
}
