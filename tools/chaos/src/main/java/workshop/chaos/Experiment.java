package workshop.chaos;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import redis.clients.jedis.RedisClient;
import workshop.common.Redis;
import workshop.idempotency.RedisConsumer;
import workshop.lab.Fault;
import workshop.lab.Ledger;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

/** One run. Each fault gets a slot of time and a share of the orders, so that orders flow through every one of them. */
final class Experiment {
    private final Ledger ledger = new Ledger("orders");
    private final Timeline timeline = new Timeline();
    private final ExecutorService producer = Executors.newSingleThreadExecutor();
    private final Sandbox lab;
    private final boolean naive;
    private final int orders;
    private final Consumer<String> progress;
    private final RedisClient redis;
    private long start;

    Experiment(Sandbox lab, boolean naive, int orders, Consumer<String> progress) {
        this.lab = lab;
        this.naive = naive;
        this.orders = orders;
        this.progress = progress;
        redis = lab.closeLater(Redis.at(lab.redisUrl()));
        lab.closeLater(producer::shutdownNow);
    }

    Result run(List<Slot> schedule) throws Exception {
        SystemUnderTest system = new SystemUnderTest(lab, naive);
        ScheduledExecutorService sampler = Executors.newSingleThreadScheduledExecutor();
        try (Sender sender = naive
                ? new NaiveSender(system.brokerForProducer())
                : new SafeSender(system.brokerForProducer(), ledger)) {
            start = System.nanoTime();
            var unused = sampler.scheduleWithFixedDelay(
                    () -> timeline.sample(now(), ledger.sentCount(), applied()), 0, 20, MILLISECONDS);
            long total = schedule.stream().mapToLong(Slot::millis).sum();
            long elapsed = 0;
            for (Slot slot : schedule) {
                elapsed += slot.millis();
                String description = runSlot(system, slot, sender, (int) (orders * elapsed / total));
                progress.accept(timeline.marks().size() + "/" + schedule.size() + "  sent " + ledger.sentCount()
                        + ", applied " + applied() + "  after: " + description);
            }
            producer.submit(() -> {
                        sender.finish();
                        return null;
                    })
                    .get(5, MINUTES);
            awaitOrdersApplied();
        } finally {
            sampler.shutdown();
        }
        system.lastOutputOfStoppedConsumers().forEach(output -> progress.accept("A consumer gave up: " + output));
        int left = system.drain();
        if (left > 0) {
            progress.accept(left + " orders are still in the queue: the consumers do not finish them.");
        }
        countEffects();
        return new Result(ledger, timeline);
    }

    /** Sends a quarter of the slot's orders as a burst, causes the fault inside it, and spreads the rest over the slot. */
    private String runSlot(SystemUnderTest system, Slot slot, Sender sender, int lastOrder) throws Exception {
        Fault fault = system.faultFor(slot);
        int first = ledger.sentCount() + 1;
        int burst = Math.min(2_000, (lastOrder - first + 1) / 4);
        CountDownLatch halfOfBurstSent = new CountDownLatch(1);
        CountDownLatch caused = new CountDownLatch(1);
        long slotStart = now();
        Future<?> sending = producer.submit(() -> {
            for (int order = first; order <= lastOrder; order++) {
                long due = slotStart + (long) slot.millis() * (order - first - burst) / (lastOrder - first + 1 - burst);
                if (due > now()) {
                    MILLISECONDS.sleep(due - now());
                }
                if (order == first + burst + 1) {
                    caused.await(); // or on a busy machine, all might be sent before the fault
                }
                ledger.sent(id(order));
                if (order == first + burst / 2) {
                    halfOfBurstSent.countDown();
                }
                sender.send(id(order));
            }
            return null;
        });
        if (!halfOfBurstSent.await(5, MINUTES)) {
            throw new IllegalStateException("the producer is stuck");
        }
        timeline.mark(new Timeline.Mark(now(), fault.description()));
        fault.cause();
        caused.countDown();
        MILLISECONDS.sleep(slot.kind().lastsMillis);
        fault.repair();
        sending.get(30, MINUTES);
        return fault.description();
    }

    /** Waits until every order is applied, or until none has been applied for a while. */
    private void awaitOrdersApplied() {
        for (long seen = applied(); seen < orders; seen = applied()) {
            long before = seen;
            if (!Wait.upTo(Duration.ofSeconds(naive ? 2 : 20), () -> applied() > before)) {
                return;
            }
        }
    }

    /** Each order has its own account, whose balance is the number of times that it took effect. */
    private void countEffects() {
        for (int from = 1; from <= orders; from += 1_000) {
            String[] ids = IntStream.range(from, Math.min(from + 1_000, orders + 1))
                    .mapToObj(Experiment::id)
                    .toArray(String[]::new);
            List<String> balances = redis.hmget(RedisConsumer.BALANCES, ids);
            for (int i = 0; i < ids.length; i++) {
                ledger.applied(
                        Collections.nCopies(balances.get(i) == null ? 0 : Integer.parseInt(balances.get(i)), ids[i]));
            }
        }
    }

    private static String id(int order) {
        return "order-" + order;
    }

    private long applied() {
        return redis.hlen(RedisConsumer.BALANCES);
    }

    private long now() {
        return (System.nanoTime() - start) / 1_000_000;
    }
}
