package workshop.idempotency.ids;

import java.util.List;
import redis.clients.jedis.RedisClient;

/**
 * Rising ids from a counter in Redis. A plain {@code INCR} repeats its numbers when Redis loses the key, or its last
 * writes, and consumers would take the new messages for repeats. So the counter never stays behind Redis's clock,
 * in microseconds. Ids repeat only if Redis forgets the counter and its clock is set back as well.
 */
public final class RedisCounter {
    /** Lua's numbers are doubles, which hold a count of microseconds exactly until the year 2255. */
    private static final String NEXT = """
            local time = redis.call('TIME')
            local now = time[1] .. string.format('%06d', time[2])
            if tonumber(redis.call('GET', KEYS[1]) or 0) < tonumber(now) then
              redis.call('SET', KEYS[1], now)
            end
            return redis.call('INCR', KEYS[1])
            """;

    private final RedisClient redis;
    private final String key;

    public RedisCounter(RedisClient redis, String key) {
        this.redis = redis;
        this.key = key;
    }

    public long next() {
        return (Long) redis.eval(NEXT, List.of(key), List.of());
    }
}
