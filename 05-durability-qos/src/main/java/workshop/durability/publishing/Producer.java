package workshop.durability.publishing;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import workshop.common.ConfirmedPublisher;
import workshop.common.Outcome;
import workshop.common.Problem;
import workshop.common.Program;
import workshop.durability.Arguments;
import workshop.durability.Order;
import workshop.durability.Pace;
import workshop.durability.Shop;

/** Sends orders, and outlasts a broker restart. Arguments: how many orders (100), how many a second (a burst). */
public final class Producer {
    private Producer() {}

    public static void main(String[] args) {
        Program.run(broker -> {
            Arguments.atMost(2, args);
            int count = Arguments.number(args, 0, "the number of orders", 100);
            Pace pace = new Pace(Arguments.number(args, 1, "orders per second", Arguments.MOST));
            Shop.declare(broker);
            AtomicInteger confirmed = new AtomicInteger();
            try (ConfirmedPublisher publisher = new ConfirmedPublisher(
                    broker, "lesson05 producer", /* windowSize= */ 1_000, Duration.ofMinutes(1))) {
                for (Order order : Order.samples(count)) {
                    pace.awaitTurn();
                    var unused = publish(publisher, Shop.ORDERS, order).thenAccept(outcome -> {
                        if (outcome.isConfirmed()) {
                            showProgress(confirmed.incrementAndGet(), count);
                        } else {
                            System.out.println(outcome.status() + ": " + order.text() + ": " + outcome.reason());
                        }
                    });
                }
            } // closing waits for the last outcomes
            if (confirmed.get() < count) {
                throw new Problem(
                        "Only " + confirmed + " of " + count + " orders were confirmed.",
                        "remove the cause named above, and send the others again");
            }
        });
    }

    public static CompletableFuture<Outcome> publish(ConfirmedPublisher publisher, String queue, Order order) {
        return publisher.publish(Shop.EXCHANGE, queue, order.properties(), order.body());
    }

    private static void showProgress(int confirmed, int count) {
        if (confirmed == count || confirmed % Math.max(5, count / 10) == 0) {
            System.out.println("Confirmed: " + confirmed + " of " + count);
        }
    }
}
