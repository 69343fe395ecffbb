package workshop.durability.consuming;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static workshop.lab.journal.Kind.ACK;
import static workshop.lab.journal.Kind.DELIVER;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ShutdownSignalException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import workshop.common.Broker;
import workshop.common.Subscription;
import workshop.durability.Fixtures;
import workshop.durability.Order;
import workshop.durability.Pace;
import workshop.durability.Shop;
import workshop.lab.LabTest;
import workshop.lab.Ledger;
import workshop.lab.Link;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

/** The consumer's part: acks, prefetch and the consumer timeout. */
@LabTest
class ConsumingTest {
    @Test
    void autoAckLosesAllThatACrashedWorkerHeld(Sandbox lab) throws Exception {
        Ledger ledger = Fixtures.backlog(lab, 20);
        Link link = lab.link();
        Channel channel = lab.factory(link.port()).newConnection().createChannel();
        Consumer<Object> work = Fixtures.stuck(lab);
        channel.basicQos(5); // has no say over a consumer that does not ack
        channel.basicConsume(
                Shop.ORDERS,
                /* autoAck= */ true,
                new Subscription(channel, Shop.ORDERS, (tag, delivery) -> work.accept(delivery)));
        Wait.until("the worker holds every order", () -> lab.journal().count(DELIVER) == 20);

        link.cut();

        Wait.until("the worker is gone", () -> lab.queues().consumers(Shop.ORDERS) == 0);

        ledger.applied(lab.queues().drainTexts(Shop.ORDERS));
        assertThat(ledger.lostAfterConfirm()).hasSize(20);
    }

    @Test
    void ackingAfterTheWorkLosesNothingInTheSameCrash(Sandbox lab) throws Exception {
        Ledger ledger = Fixtures.backlog(lab, 20);
        Link link = lab.link();
        List<Order> begun = new CopyOnWriteArrayList<>();
        Consumer<Order> begin = begun::add;
        Channel channel = lab.factory(link.port()).newConnection().createChannel();
        Worker.consume(channel, Shop.ORDERS, 20, begin.andThen(Fixtures.stuck(lab)));
        Wait.until(
                "it holds every order, and works on one", () -> lab.journal().count(DELIVER) == 20 && !begun.isEmpty());
        channel.messageCount(Shop.ORDERS); // a round trip: any ack sent so far has arrived

        link.cut();

        Worker.consume(lab.channel(), Shop.ORDERS, 20, order -> ledger.applied(order.text()));
        Wait.until("another worker has done them all", ledger::isExact);
    }

    @Test
    void aLargePrefetchDealsOrdersInTurnHoweverSlowAWorkerIs(Sandbox lab) throws Exception {
        assertSlowWorkersShare(lab, 1_000, 10);
    }

    @Test
    void aPrefetchOfOneGivesEachOrderToAWorkerThatIsFree(Sandbox lab) throws Exception {
        assertSlowWorkersShare(lab, 1, 1);
    }

    /** The slow worker finishes its first order only when the fast one has run out. */
    private static void assertSlowWorkersShare(Sandbox lab, int prefetch, int share) throws Exception {
        Fixtures.backlog(lab, 0);
        CompletableFuture<Boolean> gate = new CompletableFuture<>();
        List<Order> slow = new CopyOnWriteArrayList<>();
        List<Order> fast = new CopyOnWriteArrayList<>();
        Worker.consume(
                lab.channel(),
                Shop.ORDERS,
                prefetch,
                Fixtures.<Order>stuckUntil(lab, gate).andThen(slow::add));
        Worker.consume(lab.channel(), Shop.ORDERS, prefetch, fast::add);

        Fixtures.send(lab, Shop.ORDERS, 20);
        Wait.until("every order is with a worker", () -> lab.journal().count(DELIVER) == 20);
        gate.complete(true);

        Wait.until("every order is done", () -> lab.journal().count(ACK) == 20);
        assertThat(slow).hasSize(share);
        assertThat(fast).hasSize(20 - share);
    }

    @Test
    void aWorkerWithItsPrefetchUsedUpIdlesUntilAnAckReachesTheBroker(Sandbox lab) throws Exception {
        Fixtures.backlog(lab, 0);
        Link link = lab.link();
        Connection connection = lab.factory(link.port()).newConnection();
        List<Order> withOne = new CopyOnWriteArrayList<>();
        List<Order> withTen = new CopyOnWriteArrayList<>();
        Worker.consume(connection.createChannel(), Shop.ORDERS, 1, withOne::add);
        Worker.consume(connection.createChannel(), Shop.ORDERS, 10, withTen::add);

        link.swallowRequests(); // a round trip that never ends
        Fixtures.send(lab, Shop.ORDERS, 20);

        Wait.until(
                "both have done what they could",
                () -> lab.journal().events(ACK).size() >= 11);
        assertThat(lab.queues().ready(Shop.ORDERS)).isEqualTo(9);
        assertThat(withOne).hasSize(1);
        assertThat(withTen).hasSize(10);
        link.cut();
    }

    @Test
    void theConsumerTimeoutCountsTheWaitInThePrefetchAndHandsOrdersBack(Sandbox lab) throws Exception {
        lab.queues().policy("impatient", Shop.ORDERS, Map.of("consumer-timeout", 300));
        Ledger ledger = Fixtures.backlog(lab, 500);
        Pace pace = new Pace(20); // no order takes more than 50 ms
        Channel slow =
                lab.closeLater(Broker.at(lab.url()).connectConsumer("worker")).createChannel();
        CompletableFuture<ShutdownSignalException> closed = new CompletableFuture<>();
        slow.addShutdownListener(closed::complete);

        Subscription worker = Worker.consume(slow, Shop.ORDERS, 500, order -> {
            pace.awaitTurn();
            ledger.applied(order.text());
        });

        Wait.until("the worker has lost its channel", closed::isDone);
        // The first words are those of RabbitMQ 4.2. The others are ours, after the cancel of 4.3.
        assertThat(closed.join()).message().containsAnyOf("on channel 1 timed out", "after a consumer timeout");
        worker.close();
        Channel channel = lab.channel();
        channel.basicConsume(
                Shop.ORDERS,
                /* autoAck= */ true,
                new Subscription(
                        channel,
                        Shop.ORDERS,
                        (tag, delivery) -> ledger.applied(new String(delivery.getBody(), UTF_8))));
        Wait.untilAsserted(() -> assertThat(ledger.lost()).isEmpty());
    }
}
