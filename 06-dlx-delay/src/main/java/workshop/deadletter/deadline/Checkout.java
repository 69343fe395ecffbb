package workshop.deadletter.deadline;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.Connection;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import redis.clients.jedis.RedisClient;
import workshop.common.ConfirmedPublisher;
import workshop.common.Outcome;
import workshop.common.Program;
import workshop.common.Redis;
import workshop.deadletter.Topology;

/** Places three orders, each with a deadline for paying. Only the second customer pays. */
public final class Checkout {
    private Checkout() {}

    public static void main(String[] args) {
        Program.run(broker -> {
            try (Connection connection = broker.connectPublisher("lesson06 topology");
                    ConfirmedPublisher publisher = new ConfirmedPublisher(broker, "lesson06 checkout");
                    RedisClient redis = Redis.fromEnvironment()) {
                Topology.SHOP.declare(connection.createChannel());
                Orders orders = new Orders(redis);
                for (int customer = 1; customer <= 3; customer++) {
                    String order = orders.nextId();
                    startDeadline(publisher, Topology.SHOP.timeToPay(), order)
                            .join()
                            .orThrow();
                    System.out.println("Placed: " + order);
                    if (customer == 2) {
                        System.out.println((orders.pay(order) ? "Paid: " : "Too late to pay: ") + order);
                    }
                }
            }
        });
    }

    /** Accept the order only once this is confirmed, or it might never be cancelled. */
    public static CompletableFuture<Outcome> startDeadline(
            ConfirmedPublisher publisher, Duration timeToPay, String order) {
        return publisher.publish("", Topology.delayQueue(Topology.DEADLINES, timeToPay), order, order.getBytes(UTF_8));
    }
}
