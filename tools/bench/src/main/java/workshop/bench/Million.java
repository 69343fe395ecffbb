package workshop.bench;

import com.rabbitmq.client.Connection;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import redis.clients.jedis.RedisClient;
import workshop.bench.Consumers.Where;
import workshop.common.Broker;
import workshop.common.ConfirmedPublisher;
import workshop.common.Program;
import workshop.common.Redis;
import workshop.idempotency.Database;
import workshop.idempotency.RedisConsumer;
import workshop.idempotency.Store;
import workshop.idempotency.payments.BatchConsumer;
import workshop.idempotency.payments.SqlConsumer;
import workshop.lab.Child;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

/** A million messages through the publisher and each consumer, each in a JVM of its own with a 128 MB heap. */
final class Million {
    private static final Map<String, String> SMALL_HEAP = Map.of("-Xmx128m", "", "-XX:TieredStopAtLevel", "4");
    private static final Shape SHAPE = new Shape(256, "quorum", 1);

    private Million() {}

    static Map<String, Spread> measure(double scale) throws Exception {
        int count = (int) (1_000_000 * scale);
        Map<String, Spread> figures = new LinkedHashMap<>();
        pass(figures, count, Where.REDIS, "random");
        pass(figures, count, Where.SQL, "random");
        pass(figures, count, Where.SQL, "ordered");
        return figures;
    }

    private static void pass(Map<String, Spread> figures, int count, Where where, String ids) throws Exception {
        System.err.println("  " + count + " messages with " + ids + " ids into " + where);
        try (Sandbox lab = Sandbox.open(1)) {
            lab.redis();
            SHAPE.declare(lab.queues().channel());
            figures.putAll(run(lab, "publisher", ids, count));
            figures.putAll(run(lab, where.name(), ids, count));
            where.audit(lab, count);
        }
    }

    /** The first tenth is the JVM warming up, so the start is the three tenths after it. */
    private static Map<String, Spread> run(Sandbox lab, String role, String ids, int count) {
        Child child = lab.launch(role, SMALL_HEAP, Part.class, role, ids, Integer.toString(count));
        Wait.upTo(Duration.ofMinutes(10), Duration.ofMillis(200), () -> !child.isAlive());
        List<Double> rates = child.awaitSuccess().lines().stream()
                .filter(line -> line.startsWith("rate "))
                .map(line -> Double.valueOf(line.substring(5)))
                .toList();
        Map<String, Spread> figures = new LinkedHashMap<>();
        figures.put("million, " + role + ", " + ids + " ids, start (msg/s)", Spread.of(rates.subList(1, 4)));
        figures.put("million, " + role + ", " + ids + " ids, end (msg/s)", Spread.of(rates.subList(7, 10)));
        return figures;
    }

    /** Plays one role, and prints its rate over each tenth of the messages. */
    static final class Part {
        private final CountDownLatch left;
        private final int tenth;
        private long since = System.nanoTime();

        private Part(int count) {
            left = new CountDownLatch(count);
            tenth = count / 10;
        }

        public static void main(String[] args) {
            int count = Integer.parseInt(args[2]);
            Program.run(broker -> {
                switch (args[0]) {
                    case "publisher" -> new Part(count).publish(broker, count, args[1].equals("random"));
                    case "SQL" ->
                        new Part(count).consume(broker, new SqlConsumer(Database.at(Database.FILE), Store.WINDOW));
                    default -> {
                        try (RedisClient redis = Redis.fromEnvironment()) {
                            new Part(count).consume(broker, new RedisConsumer(redis, Store.WINDOW));
                        }
                    }
                }
            });
        }

        private void publish(Broker broker, int count, boolean randomIds) throws InterruptedException {
            try (ConfirmedPublisher publisher = new ConfirmedPublisher(broker, "million")) {
                for (int number = 0; number < count; number++) {
                    String id = randomIds ? UUID.randomUUID().toString() : Shape.account(number);
                    var unused = publisher
                            .publish("", Shape.QUEUE, id, SHAPE.payment(number))
                            .thenRun(this::tick);
                }
                left.await();
            }
        }

        private void consume(Broker broker, Store store) throws Exception {
            try (store;
                    Connection connection = broker.connectConsumer("million");
                    BatchConsumer unused =
                            new BatchConsumer(connection, Shape.QUEUE, Consumers.reporting(store, payment -> tick()))) {
                left.await();
            }
        }

        private synchronized void tick() {
            if ((left.getCount() - 1) % tenth == 0) {
                System.out.println("rate " + Race.perSecond(tenth, System.nanoTime() - since));
                since = System.nanoTime();
            }
            left.countDown();
        }
    }
}
