package workshop.bench;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import workshop.bench.Consumers.Where;
import workshop.common.Broker;
import workshop.common.ConfirmedPublisher;
import workshop.lab.Sandbox;

/** From publish to stored effect at 100 messages a second, with batching and without. */
final class Latency {
    private Latency() {}

    static Map<String, Spread> measure(Shape shape, int rounds) throws Exception {
        Map<String, Spread> figures = new LinkedHashMap<>();
        for (Where where : Where.values()) {
            List<Double> batched = new ArrayList<>();
            List<Double> single = new ArrayList<>();
            Race race = new Race(
                    Map.of(
                            "batched",
                            () -> round(shape, where, Consumers.ours(where), batched),
                            "one by one",
                            () -> round(shape, where, Consumers.oneByOne(where), single)),
                    rounds);
            figures.put("latency, " + where + ", batched, median (ms)", race.of("batched"));
            figures.put("latency, " + where + ", one by one, median (ms)", race.of("one by one"));
            figures.put("latency, " + where + ", batched, p99 (ms)", Spread.of(batched.subList(1, batched.size())));
            figures.put("latency, " + where + ", one by one, p99 (ms)", Spread.of(single.subList(1, single.size())));
        }
        return figures;
    }

    /** Through lesson 09's outbox. */
    static Map<String, Spread> commitToDelivery(Shape shape, int rounds) {
        List<Double> p99s = new ArrayList<>();
        Race race = new Race(Map.of("outbox", () -> median(Outboxes.waitsForDelivery(shape), p99s)), rounds);
        Map<String, Spread> figures = new LinkedHashMap<>();
        figures.put("commit to delivery, median (ms)", race.of("outbox"));
        figures.put("commit to delivery, p99 (ms)", Spread.of(p99s.subList(1, p99s.size())));
        return figures;
    }

    /** Returns the median, and adds the 99th percentile to the list. */
    private static double median(List<Double> waits, List<Double> p99s) {
        p99s.add(waits.stream().sorted().toList().get(waits.size() * 99 / 100));
        return Spread.of(waits).median();
    }

    private static double round(Shape shape, Where where, Consumers.Starter consumer, List<Double> p99s)
            throws Exception {
        try (Sandbox lab = Sandbox.open(1)) {
            shape.declare(lab.queues().channel());
            BlockingQueue<Long> effects = new LinkedBlockingQueue<>();
            consumer.start(lab, payment -> effects.add(System.nanoTime()));
            ConfirmedPublisher publisher = lab.closeLater(new ConfirmedPublisher(Broker.at(lab.url()), "latency"));
            long[] sentAt = new long[shape.messages(300)];
            long start = System.nanoTime();
            for (int number = 0; number < sentAt.length; number++) {
                MILLISECONDS.sleep(10L * number - (System.nanoTime() - start) / 1_000_000);
                sentAt[number] = System.nanoTime();
                var unused =
                        publisher.publish("", Shape.QUEUE, UUID.randomUUID().toString(), shape.payment(number));
            }
            List<Double> waits = new ArrayList<>();
            for (long sent : sentAt) {
                waits.add((Objects.requireNonNull(effects.poll(30, SECONDS), "an effect never came") - sent) / 1e6);
            }
            where.audit(lab, sentAt.length);
            return median(waits, p99s);
        }
    }
}
