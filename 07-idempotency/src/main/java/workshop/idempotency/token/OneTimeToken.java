package workshop.idempotency.token;

import java.util.List;
import java.util.UUID;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.params.SetParams;
import workshop.common.Program;
import workshop.common.Redis;

/** A form carries a token, and the token buys one order however often the form is submitted. */
public final class OneTimeToken {
    public static final String ORDERS = "lesson07.form-orders";
    public static final String TOKEN = "lesson07.token.";

    /** The effect comes first: if it fails, the script ends there and the token is still good. */
    private static final String SPEND = """
            local token = redis.call('GET', KEYS[1])
            if not token then return 'EXPIRED' end
            if token == 'spent' then return 'ALREADY_PLACED' end
            redis.call('RPUSH', KEYS[2], ARGV[1])
            redis.call('SET', KEYS[1], 'spent', 'KEEPTTL')
            return 'PLACED'
            """;

    public enum Answer {
        PLACED,
        ALREADY_PLACED,
        /** Or never issued. */
        EXPIRED
    }

    private OneTimeToken() {}

    public static void main(String[] args) {
        Program.run(broker -> {
            try (RedisClient redis = Redis.fromEnvironment()) {
                String token = issue(redis);
                System.out.println("First click: " + submit(redis, token, "tea"));
                System.out.println("Second click: " + submit(redis, token, "tea"));
            }
        });
    }

    /** Call this when the form is shown. The token is good for an hour. */
    public static String issue(RedisClient redis) {
        String token = UUID.randomUUID().toString();
        redis.set(TOKEN + token, "fresh", SetParams.setParams().ex(3_600));
        return token;
    }

    public static Answer submit(RedisClient redis, String token, String order) {
        return Answer.valueOf((String) redis.eval(SPEND, List.of(TOKEN + token, ORDERS), List.of(order)));
    }
}
