package workshop.durability.publishing;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import workshop.common.ConfirmedPublisher;
import workshop.common.Program;
import workshop.common.Subscription;
import workshop.durability.Arguments;
import workshop.durability.Order;
import workshop.durability.Shop;
import workshop.durability.consuming.Worker;

/** Times each way to publish, and several prefetches, on your machine. Argument: orders for each row (2000). */
public final class Timings {
    public static final String QUEUE = "lesson05.timings";

    private Timings() {}

    public static void main(String[] args) {
        Program.run(broker -> {
            Arguments.atMost(1, args);
            List<Order> orders = Order.samples(Arguments.number(args, 0, "the number of orders", 2_000));
            try (Connection publishing = broker.connectPublisher("lesson05 timings publisher");
                    Connection consuming = broker.connectConsumer("lesson05 timings consumer");
                    ConfirmedPublisher publisher = new ConfirmedPublisher(broker, "lesson05 timings")) {
                Channel housekeeping = publishing.createChannel();
                Shop.declareBound(housekeeping, QUEUE, Shop.QUORUM);
                Sender transactional = Sender.transactional(publishing.createChannel(), QUEUE);
                Sender confirming = Sender.confirming(publishing.createChannel(), QUEUE);
                Sender asynchronous = Sender.asynchronous(publisher, QUEUE);
                confirming.send(orders); // these two warm up the JVM
                asynchronous.send(orders);

                timeSending("A transaction for each order", transactional, orders, 1);
                timeSending("Transactions of 100", transactional, orders, 100);
                timeSending("Confirms, one at a time", confirming, orders, 1);
                timeSending("Confirms, in batches of 100", confirming, orders, 100);
                timeSending("Confirms, asynchronous", asynchronous, orders, orders.size());

                housekeeping.queuePurge(QUEUE);
                for (int prefetch : List.of(1, 10, 100, 1_000)) {
                    asynchronous.send(orders);
                    timeConsuming(consuming.createChannel(), prefetch, orders.size());
                }
                housekeeping.queueDelete(QUEUE);
            }
        });
    }

    private static void timeSending(String label, Sender sender, List<Order> orders, int batch)
            throws IOException, InterruptedException, TimeoutException {
        long start = System.nanoTime();
        for (int from = 0; from < orders.size(); from += batch) {
            sender.send(orders.subList(from, Math.min(from + batch, orders.size())));
        }
        print(label, orders.size(), start);
    }

    private static void timeConsuming(Channel channel, int prefetch, int count) throws IOException {
        AtomicInteger left = new AtomicInteger(count);
        CompletableFuture<Boolean> done = new CompletableFuture<>();
        long start = System.nanoTime();
        try (Subscription subscription = Worker.consume(channel, QUEUE, prefetch, order -> {
            if (left.decrementAndGet() == 0) {
                done.complete(true);
            }
        })) {
            CompletableFuture.anyOf(done, subscription.ended()).join();
            print("Consuming with prefetch " + prefetch, count, start);
        }
    }

    private static void print(String label, int count, long start) {
        double seconds = (System.nanoTime() - start) / 1e9;
        System.out.printf(Locale.ROOT, "%-30s %,8.0f orders a second%n", label, count / seconds);
    }
}
