package workshop.bench;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.params.SetParams;
import workshop.common.Broker;
import workshop.common.Redis;
import workshop.common.Subscription;
import workshop.idempotency.Database;
import workshop.idempotency.Payment;
import workshop.idempotency.RedisConsumer;
import workshop.idempotency.Store;
import workshop.idempotency.payments.BatchConsumer;
import workshop.idempotency.payments.SqlConsumer;
import workshop.lab.Ledger;
import workshop.lab.Sandbox;

/** Lesson 07's consumers, and the alternatives that handle one message at a time. */
final class Consumers {
    /** Starts to consume, and reports each payment once its effect is stored. The sandbox stops it. */
    interface Starter {
        void start(Sandbox lab, Consumer<Payment> done) throws Exception;
    }

    /** Where the effects go. */
    enum Where {
        REDIS,
        SQL;

        Store store(Sandbox lab) {
            return this == REDIS
                    ? new RedisConsumer(redis(lab), Store.WINDOW)
                    : new SqlConsumer(database(lab), Store.WINDOW);
        }

        /** Fails unless each of the first {@code count} accounts holds exactly one cent. */
        void audit(Sandbox lab, int count) throws Exception {
            Ledger ledger = new Ledger("payments");
            for (int number = 0; number < count; number++) {
                ledger.sent(Shape.account(number));
            }
            Map<String, Long> balances =
                    this == REDIS ? RedisConsumer.balances(redis(lab)) : SqlConsumer.balances(database(lab));
            balances.forEach((account, cents) -> ledger.applied(Collections.nCopies(cents.intValue(), account)));
            Race.requireExact(ledger);
        }
    }

    private Consumers() {}

    static Starter ours(Where where) {
        return (lab, done) ->
                lab.closeLater(new BatchConsumer(connect(lab), Shape.QUEUE, reporting(where.store(lab), done)));
    }

    /** The same store, with a round trip or a commit for each message. */
    static Starter oneByOne(Where where) {
        return (lab, done) -> {
            Store store = reporting(where.store(lab), done);
            each(lab, payment -> {
                try {
                    store.apply(List.of(payment));
                } catch (Store.Unavailable e) {
                    throw new IllegalStateException(e);
                }
            });
        };
    }

    static void getSet(Sandbox lab, Consumer<Payment> done) throws IOException {
        RedisClient redis = redis(lab);
        SetParams expiring = SetParams.setParams().px(Store.WINDOW.toMillis());
        each(lab, payment -> {
            if (redis.get(RedisConsumer.MARKER + payment.id()) == null) {
                credit(redis, payment);
                redis.set(RedisConsumer.MARKER + payment.id(), "1", expiring);
            }
            done.accept(payment);
        });
    }

    static void credit(RedisClient redis, Payment payment) {
        redis.hincrBy(RedisConsumer.BALANCES, payment.account(), payment.cents());
    }

    static RedisClient redis(Sandbox lab) {
        return lab.closeLater(Redis.at(lab.redisUrl()));
    }

    static Store reporting(Store store, Consumer<Payment> done) {
        return batch -> {
            List<Store.Result> results = store.apply(batch);
            batch.forEach(done);
            return results;
        };
    }

    private static Database database(Sandbox lab) {
        return lab.closeLater(Database.at(lab.folder().resolve(Database.FILE)));
    }

    private static void each(Sandbox lab, Consumer<Payment> work) throws IOException {
        Channel channel = connect(lab).createChannel();
        channel.basicQos(Shape.WINDOW);
        channel.basicConsume(
                Shape.QUEUE,
                /* autoAck= */ false,
                lab.closeLater(new Subscription(channel, (tag, delivery) -> {
                    work.accept(Payment.from(delivery.getProperties().getMessageId(), delivery.getBody()));
                    channel.basicAck(delivery.getEnvelope().getDeliveryTag(), /* multiple= */ false);
                })));
    }

    private static Connection connect(Sandbox lab) {
        return lab.closeLater(Broker.at(lab.url()).connectConsumer("bench"));
    }
}
