package workshop.deadletter.deadline;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.exceptions.JedisException;
import workshop.deadletter.Malformed;

/** The state of each order. Paying and cancelling may race: the first wins, and the state never changes again. */
public final class Orders {
    private static final Logger log = LoggerFactory.getLogger(Orders.class);
    private static final String STATES = "lesson06.orders";

    private final RedisClient redis;

    public Orders(RedisClient redis) {
        this.redis = redis;
    }

    public String nextId() {
        return "order " + redis.incr("lesson06.last-order");
    }

    /** False if the payment comes too late, and must be given back. */
    public boolean pay(String order) {
        return settle(order, "paid");
    }

    /**
     * A deadline cannot be taken out of its queue, so every one fires and the state decides. Safe to repeat. True if the
     * order is cancelled.
     */
    public boolean deadlinePassed(byte[] body) {
        String order = Malformed.requireText(body);
        if (!order.matches("order \\d{1,19}")) {
            throw new Malformed("the body is not 'order NUMBER'");
        }
        boolean cancelled = settle(order, "cancelled");
        log.info(cancelled ? "Cancelled: {} was not paid in time" : "Left alone: {} is paid", order);
        return cancelled;
    }

    /** Redis is down, loading, full or read-only. None of that is the fault of a deadline, so none is parked for it. */
    public static boolean isOutage(Exception e) {
        return e instanceof JedisException;
    }

    private boolean settle(String order, String state) {
        redis.hsetnx(STATES, order, state);
        return state.equals(redis.hget(STATES, order));
    }
}
