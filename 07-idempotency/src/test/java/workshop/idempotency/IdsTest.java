package workshop.idempotency;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.RedisClient;
import workshop.idempotency.ids.RedisCounter;
import workshop.idempotency.ids.Snowflake;
import workshop.idempotency.payments.Producer;
import workshop.lab.Child;
import workshop.lab.LabTest;
import workshop.lab.Sandbox;

@LabTest
class IdsTest {
    private static final long NOW = Instant.parse("2030-01-01T00:00:00Z").toEpochMilli();

    @Test
    void snowflakesAreUniqueAcrossThreadsAndWorkers() {
        List<Snowflake> workers = List.of(new Snowflake(0, () -> NOW), new Snowflake(1023, () -> NOW));

        List<Long> ids = inThreads(100_000, thread -> workers.get(thread % 2).next());

        assertThat(new HashSet<>(ids).size()).isEqualTo(ids.size());
        assertThatThrownBy(() -> new Snowflake(1024, () -> NOW)).hasMessageContaining("0 to 1023");
    }

    @Test
    void snowflakesKeepRisingWhenTheClockStepsBack() {
        AtomicLong clock = new AtomicLong(NOW);
        Snowflake snowflake = new Snowflake(7, clock::get);
        List<Long> ids = new ArrayList<>();

        for (long step : List.of(0L, 1L, -1L, -60_000L, 60_002L, 60_000L)) {
            clock.addAndGet(step);
            Stream.generate(snowflake::next).limit(5_000).forEach(ids::add);
        }

        assertThat(ids).isSorted();
        assertThat(new HashSet<>(ids).size()).isEqualTo(ids.size());
    }

    @Test
    void aPlainIncrRepeatsOnceRedisForgetsIt(Sandbox lab) {
        RedisClient redis = Bank.redis(lab);
        long first = redis.incr("counter");

        redis.flushDB();

        assertThat(redis.incr("counter")).isEqualTo(first);
    }

    @Test
    void theRedisCounterNeverRepeatsWhateverRedisForgets(Sandbox lab) {
        RedisClient redis = Bank.redis(lab);
        RedisCounter counter = new RedisCounter(redis, "counter");
        List<Long> ids = new ArrayList<>(inThreads(100, thread -> counter.next()));

        redis.flushDB();
        ids.addAll(inThreads(100, thread -> counter.next()));
        redis.set("counter", ids.get(0).toString()); // as after a restart from an old snapshot
        ids.addAll(inThreads(100, thread -> counter.next()));

        assertThat(ids).doesNotHaveDuplicates();
    }

    @Test
    void theProducerGivesEachPaymentOneIdOfTheKindAskedFor(Sandbox lab) throws Exception {
        lab.redis();
        Child wrong = lab.launch("producer", Producer.class, "snowflake", "1024");
        lab.launch("producer", Producer.class, "counter").awaitSuccess();

        lab.launch("producer", Producer.class, "snowflake", "3").awaitSuccess();

        List<Long> ids = lab.queues().drain(Topology.FOR_SQL).stream()
                .map(message -> Long.valueOf(message.getProps().getMessageId()))
                .toList();

        assertThat(ids).hasSize(24);
        assertThat(ids.subList(0, 12)).isSorted();
        assertThat(new HashSet<>(ids)).hasSize(20);
        assertThat(ids.subList(12, 24)).allMatch(id -> (id >> 12) % 1024 == 3);
        assertThat(wrong.awaitExit()).isEqualTo(1);
        assertThat(wrong.output()).contains("is not a kind of id");
    }

    interface Call<T> {
        T in(int thread) throws Exception;
    }

    /** Calls it so many times on each of eight threads at once, passing the thread's number. */
    static <T> List<T> inThreads(int times, Call<T> call) {
        List<CompletableFuture<List<T>>> threads = IntStream.range(0, 8)
                .mapToObj(thread -> CompletableFuture.supplyAsync(
                        () -> Stream.generate(() -> unchecked(call, thread))
                                .limit(times)
                                .toList(),
                        job -> new Thread(job).start()))
                .toList();
        return threads.stream().flatMap(thread -> thread.join().stream()).toList();
    }

    private static <T> T unchecked(Call<T> call, int thread) {
        try {
            return call.in(thread);
        } catch (Exception e) {
            throw new CompletionException(e);
        }
    }
}
