package workshop.bench;

import static java.util.concurrent.TimeUnit.MINUTES;

import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import workshop.bench.Consumers.Where;
import workshop.lab.Sandbox;

/** Rounds of consuming: a backlog and an empty store, timed from the first effect to the last, then audited. */
final class Consuming {
    private Consuming() {}

    static Map<String, Race.Contender> intoRedis(Shape shape) {
        int count = shape.messages(60_000);
        return Map.of(
                Comparison.OURS,
                round(shape, count, Where.REDIS, Consumers.ours(Where.REDIS)),
                "GET, effect, SET",
                round(shape, count, Where.REDIS, Consumers::getSet),
                "Spring Integration",
                round(shape, count, Where.REDIS, IntegrationConsumer::start));
    }

    static Map<String, Race.Contender> intoSql(Shape shape) {
        int count = shape.messages(30_000);
        return Map.of(
                Comparison.OURS,
                round(shape, count, Where.SQL, Consumers.ours(Where.SQL)),
                "a commit each",
                round(shape, count, Where.SQL, Consumers.oneByOne(Where.SQL)));
    }

    private static Race.Contender round(Shape shape, int count, Where where, Consumers.Starter consumer) {
        return () -> {
            try (Sandbox lab = Sandbox.open(1)) {
                shape.fill(lab, count);
                CountDownLatch left = new CountDownLatch(count);
                AtomicLong first = new AtomicLong();
                AtomicInteger timed = new AtomicInteger();
                consumer.start(lab, payment -> {
                    long now = System.nanoTime();
                    first.compareAndSet(0, now);
                    if (now - first.get() > 1_000_000) { // the first batch was worked on before the clock started
                        timed.incrementAndGet();
                    }
                    left.countDown();
                });
                var unused = left.await(5, MINUTES); // the audit tells if some never came
                long nanos = System.nanoTime() - first.get();
                where.audit(lab, count);
                return Race.perSecond(Math.max(1, timed.get()), nanos);
            }
        };
    }
}
