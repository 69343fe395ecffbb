package workshop.idempotency;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.ConnectionFactory;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.JedisSocketFactory;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.providers.PooledConnectionProvider;
import workshop.idempotency.exercise.Wallet;
import workshop.lab.ExerciseCheck;
import workshop.lab.Ledger;
import workshop.lab.Sandbox;
import workshop.lab.server.Ports;

/** Tries a crash, and then a rival consumer, before each request that the answer sends to Redis. */
@ExerciseCheck
class WalletCheck {
    private static final int MOST_REQUESTS = 12;

    interface Answer {
        void credit(RedisClient redis, Payment payment) throws Exception;
    }

    Answer answer() {
        return Wallet::credit;
    }

    @Test
    @Order(1)
    void aCrashAtAnyMomentLeavesOneCredit(Sandbox lab) throws Exception {
        RedisClient healthy = Bank.redis(lab);
        List<String> ids = Ledger.ids("payment-", MOST_REQUESTS);
        for (int i = 0; i < ids.size(); i++) {
            int survives = i;
            Payment payment = Bank.payment(ids.get(i));
            try (RedisClient doomed = watched(lab, earlier -> {
                if (earlier >= survives) {
                    throw new JedisConnectionException("the process is dead");
                }
            })) {
                var unused = catchThrowable(() -> answer().credit(doomed, payment));
            }
            credit(healthy, payment); // there was no ack, so it is delivered again
        }

        Ledger ledger = Bank.REDIS.ledger(lab, ids);
        assertThat(ledger.lost())
                .withFailMessage(
                        "%s%nA consumer crashed between two requests to Redis, and the redelivery was taken for a repeat.%n"
                                + "The claim outlived the crash, and the credit never came.",
                        ledger.report())
                .isEmpty();
        assertThat(ledger.duplicated())
                .withFailMessage(
                        "%s%nA consumer crashed after the credit and left no marker, so the redelivery was credited too.",
                        ledger.report())
                .isEmpty();
    }

    @Test
    @Order(2)
    void twoConsumersWithTheSamePaymentGiveOneCredit(Sandbox lab) throws Exception {
        RedisClient rival = Bank.redis(lab);
        List<String> ids = Ledger.ids("payment-", MOST_REQUESTS);
        for (int i = 0; i < ids.size(); i++) {
            int overtakenAt = i;
            Payment payment = Bank.payment(ids.get(i));
            try (RedisClient slow = watched(lab, earlier -> {
                if (earlier == overtakenAt) {
                    credit(rival, payment);
                }
            })) {
                credit(slow, payment);
            }
        }

        Ledger ledger = Bank.REDIS.ledger(lab, ids);
        assertThat(ledger.isExact())
                .withFailMessage(
                        "%s%nA second consumer got in between two requests of the first. The look-up must be in the same step.",
                        ledger.report())
                .isTrue();
    }

    @Test
    @Order(3)
    void theMarkerLastsForTheWindowAndThenExpires(Sandbox lab) {
        RedisClient redis = Bank.redis(lab);
        Set<String> before = redis.keys("*");

        credit(redis, Bank.payment("payment-0"));

        long window = Store.WINDOW.toSeconds();
        for (String key : redis.keys("*")) {
            if (!before.contains(key) && !key.equals(RedisConsumer.BALANCES)) {
                long left = redis.ttl(key);
                assertThat(left)
                        .withFailMessage(
                                "The marker %s %s.%nIt must last for Store.WINDOW, to stop a late repeat, and then expire, or Redis fills up.",
                                key, left < 0 ? "never expires" : "expires in " + left + " seconds")
                        .isGreaterThan(window - 60);
            }
        }
    }

    private void credit(RedisClient redis, Payment payment) {
        FutureTask<Void> call = new FutureTask<>(() -> {
            answer().credit(redis, payment);
            return null;
        });
        new Thread(call).start();
        try {
            call.get(4_000, MILLISECONDS);
        } catch (TimeoutException | InterruptedException e) {
            call.cancel(true);
            throw new AssertionError(
                    "credit did not return. It must not wait for another consumer: that one may be dead.", e);
        } catch (ExecutionException e) {
            throw new AssertionError("credit threw " + e.getCause(), e);
        }
    }

    /** A client that calls the hook before each request, with the number of requests before it. */
    private static RedisClient watched(Sandbox lab, IntConsumer hook) {
        AtomicInteger requests = new AtomicInteger();
        JedisSocketFactory sockets = () -> {
            try {
                return new Socket(Ports.HOST, lab.redis().port()) {
                    @Override
                    public OutputStream getOutputStream() throws IOException {
                        return new FilterOutputStream(super.getOutputStream()) {
                            @Override
                            public void write(byte[] bytes, int from, int length) throws IOException {
                                if (!new String(bytes, from, length, UTF_8).matches("(?s).*\r\n(HELLO|CLIENT)\r\n.*")) {
                                    hook.accept(requests.getAndIncrement());
                                }
                                out.write(bytes, from, length);
                            }
                        };
                    }
                };
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        };
        return RedisClient.builder()
                .connectionProvider(new PooledConnectionProvider(new ConnectionFactory(
                        sockets, DefaultJedisClientConfig.builder().build())))
                .build();
    }
}
