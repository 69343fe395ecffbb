package workshop.durability;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ConnectionFactory;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import workshop.common.Broker;
import workshop.lab.Child;
import workshop.lab.Ledger;
import workshop.lab.Link;
import workshop.lab.Sandbox;

/** What several of this lesson's tests need. */
final class Fixtures {
    private Fixtures() {}

    /** Declares the shop, with that many orders waiting, and returns a ledger that knows them. */
    static Ledger backlog(Sandbox lab, int count) throws Exception {
        Shop.declare(Broker.at(lab.url()), Shop.ORDERS);
        return send(lab, Shop.ORDERS, count);
    }

    static Ledger send(Sandbox lab, String queue, int count) throws Exception {
        Ledger ledger = new Ledger("orders");
        lab.publish("", queue, Ledger.ids("order ", count));
        ledger.confirmed(Ledger.ids("order ", count));
        return ledger;
    }

    /** A durable classic queue. If the limit is positive, it nacks whatever would take it past that length. */
    static void declareClassic(Sandbox lab, String queue, int limit) throws Exception {
        Map<String, Object> arguments =
                limit > 0 ? Map.of("x-max-length", limit, "x-overflow", "reject-publish") : Map.of();
        lab.channel()
                .queueDeclare(queue, /* durable= */ true, /* exclusive= */ false, /* autoDelete= */ false, arguments);
    }

    /** Puts a classic queue with that limit in the place of the shop's. A quorum queue's limit is not exact. */
    static void limitOrders(Sandbox lab, int limit) throws Exception {
        Channel channel = lab.channel();
        channel.queueDelete(Shop.ORDERS);
        declareClassic(lab, Shop.ORDERS, limit);
        channel.queueBind(Shop.ORDERS, Shop.EXCHANGE, Shop.ORDERS);
    }

    /** Work that gets stuck until the gate is completed, at the latest when the test ends. */
    static <T> Consumer<T> stuckUntil(Sandbox lab, CompletableFuture<Boolean> gate) {
        lab.closeLater(() -> gate.complete(true));
        return order -> gate.join();
    }

    static <T> Consumer<T> stuck(Sandbox lab) {
        return stuckUntil(lab, new CompletableFuture<>());
    }

    /** A factory whose connections go through the link, and count in {@code lab.traffic()}. */
    static ConnectionFactory through(Sandbox lab, Link link) {
        ConnectionFactory factory = lab.factory();
        factory.setPort(link.port());
        return factory;
    }

    /** The orders that a launched main has packed so far. */
    static List<String> packedBy(Child child) {
        return child.lines().stream()
                .filter(line -> line.startsWith("Packed: "))
                .map(line -> line.substring("Packed: ".length()))
                .toList();
    }
}
