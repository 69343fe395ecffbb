package workshop.idempotency.exercise;

import redis.clients.jedis.RedisClient;
import redis.clients.jedis.params.SetParams;
import workshop.idempotency.Payment;
import workshop.idempotency.RedisConsumer;
import workshop.idempotency.Store;

/** Credits a payment to its account. It claims the payment first, so no two consumers ever credit the same one. Yet whenever a consumer crashes, a payment may go missing for good. */
public final class Wallet {
    private Wallet() {}

    /**
     * Several consumers call this at once. Each acks the message when it returns, and gets it again if it throws. What
     * must hold:
     *
     * <ol>
     *   <li>Each payment is added to its balance once, whenever a consumer crashes.
     *   <li>Each payment's marker is a key of its own, which expires after {@link Store#WINDOW}.
     *   <li>If the connection breaks, or Redis refuses the credit for any reason, this throws. It never leaves a marker
     *       without its credit.
     *   <li>If Redis works, this returns within 10 seconds, even if another consumer has died or Redis has restarted.
     * </ol>
     */
    public static void credit(RedisClient redis, Payment payment) {
        String marker = RedisConsumer.MARKER + payment.id();
        long seconds = Store.WINDOW.toSeconds();
        // TODO: leave no moment at which the payment is claimed and not credited.
        if (redis.set(marker, "1", SetParams.setParams().nx().ex(seconds)) != null) {
            redis.hincrBy(RedisConsumer.BALANCES, payment.account(), payment.cents());
        }
    }
}
