package workshop.common;

import com.rabbitmq.client.Address;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.SslOptions;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisException;

/** Connections to Redis. A module that calls this adds Jedis to its own dependencies. */
public final class Redis {
    private Redis() {}

    /** The Redis at {@code REDIS_URL}, or else the local one. */
    public static RedisClient fromEnvironment() {
        return at(System.getenv().getOrDefault("REDIS_URL", "redis://localhost"));
    }

    /** A thread-safe client that has answered a ping. */
    public static RedisClient at(String text) {
        ServerUrl url = new ServerUrl("REDIS_URL", text, "redis", 6379, 6379);
        if (url.addresses.size() > 1 || !url.path.matches("\\d{0,5}") || !url.query.isEmpty()) {
            throw url.refuse("takes one host, a database number as its path, and no options");
        }
        if (url.user != null && url.password == null) {
            throw url.refuse("has a user without a password; a password alone is written redis://:password@host");
        }
        DefaultJedisClientConfig.Builder config = DefaultJedisClientConfig.builder()
                .user(url.user == null || url.user.isEmpty() ? null : url.user)
                .password(url.password)
                .database(url.path.isEmpty() ? 0 : Integer.parseInt(url.path))
                .sslOptions(url.tls ? SslOptions.defaults() : null); // verifies the certificate and the host name
        Address address = url.addresses.get(0);
        RedisClient redis = RedisClient.builder()
                .hostAndPort(address.getHost(), address.getPort())
                .clientConfig(config.build())
                .build();
        try {
            redis.ping();
            return redis;
        } catch (JedisException e) {
            redis.close();
            String what = e instanceof JedisConnectionException ? "No Redis answers at " : "Redis refused us at ";
            throw new Problem(what + address + ": " + Diagnosis.detail(e), Diagnosis.adviceOnRedis(e), e);
        }
    }
}
