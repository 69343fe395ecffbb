package workshop.durability.spring;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static workshop.lab.journal.Kind.DELIVER;

import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.ShutdownSignalException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.springframework.amqp.core.AcknowledgeMode;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.amqp.rabbit.listener.SimpleMessageListenerContainer;
import org.springframework.amqp.rabbit.listener.api.ChannelAwareMessageListener;
import workshop.common.Broker;
import workshop.common.Outcome;
import workshop.common.Outcome.Status;
import workshop.durability.Fixtures;
import workshop.durability.Order;
import workshop.durability.Shop;
import workshop.lab.LabTest;
import workshop.lab.Ledger;
import workshop.lab.Link;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

/** The same guarantees, and the same ways to lose them, with spring-rabbit. */
@LabTest
class SpringTest {
    static { // these faults are on purpose, and their stack traces would only alarm
        System.setProperty("org.slf4j.simpleLogger.log.org.springframework", "off");
        System.setProperty("org.slf4j.simpleLogger.log." + SpringWorker.class.getName(), "off");
    }

    private final List<String> warnings = new CopyOnWriteArrayList<>();
    private final List<Throwable> failures = new CopyOnWriteArrayList<>();

    @Test
    void returnsAndNacksReachTheCallbacksAndTheSender(Sandbox lab) throws Exception {
        Fixtures.backlog(lab, 0);
        Fixtures.limitOrders(lab, 1);
        SpringProducer producer =
                lab.closeLater(new SpringProducer(SpringConnections.open(Broker.at(lab.url()), "test"), warnings::add));
        Order order = Order.of("order 1");

        assertThat(producer.send(order).status()).isEqualTo(Status.CONFIRMED);
        assertThat(producer.send(Order.of("order 2")).status()).isEqualTo(Status.REFUSED);
        lab.channel().queueUnbind(Shop.ORDERS, Shop.EXCHANGE, Shop.ORDERS);
        assertThat(producer.send(Order.of("order 3")).status()).isEqualTo(Status.UNROUTABLE);

        Wait.untilAsserted(
                () -> assertThat(warnings).containsExactlyInAnyOrder("Nacked: by the broker", "Returned: NO_ROUTE"));
        assertThat(lab.queues().drain(Shop.ORDERS)).singleElement().satisfies(message -> {
            assertThat(message.getProps().getMessageId()).isEqualTo(order.id());
            assertThat(message.getProps().getDeliveryMode()).isEqualTo(2);
        });
    }

    @Test
    void springReportsALostConnectionButLeavesTheResendToYou(Sandbox lab) throws Exception {
        Fixtures.backlog(lab, 0);
        Link link = lab.link();
        CachingConnectionFactory connections = SpringConnections.open(Broker.at(lab.url(link.port())), "test");
        SpringProducer producer = lab.closeLater(new SpringProducer(connections, warnings::add));
        producer.send(Order.of("order 1")).orThrow();
        Order order = Order.of("order 2");
        FutureTask<Outcome> sending = new FutureTask<>(() -> producer.send(order));
        Thread thread = new Thread(sending);

        Wait.until(
                "its channel is free again",
                () -> "1".equals(connections.getCacheProperties().get("idleChannelsNotTx")));
        link.swallowRequests();
        thread.start();
        Wait.until("it waits for the confirm", () -> thread.getState() == Thread.State.WAITING);
        link.cut();

        assertThat(sending.get().status()).isEqualTo(Status.UNKNOWN);
        assertThat(lab.queues().drainTexts(Shop.ORDERS)).containsExactly("order 1");
        producer.send(order).orThrow();
        assertThat(lab.queues().drainTexts(Shop.ORDERS)).containsExactly("order 2");
    }

    @Test
    void noneLosesWhatACrashedListenerHeldAndAutoDoesNot(Sandbox lab) throws Exception {
        Ledger ledger = Fixtures.backlog(lab, 10);
        crash(lab, container -> container.setAcknowledgeMode(AcknowledgeMode.NONE));
        ledger.applied(lab.queues().drainTexts(Shop.ORDERS));
        assertThat(ledger.lostAfterConfirm()).hasSize(10);

        Fixtures.send(lab, Shop.ORDERS, 10);
        crash(lab, asTheLessonHasIt -> {});
        Wait.until("every order is back", () -> lab.queues().ready(Shop.ORDERS) == 10);
    }

    @Test
    void manualLeavesTheAckToYou(Sandbox lab) throws Exception {
        Ledger ledger = Fixtures.backlog(lab, 10);
        SimpleMessageListenerContainer container =
                container(lab, lab.factory(), 10, order -> ledger.applied(order.text()));
        container.setAcknowledgeMode(AcknowledgeMode.MANUAL);
        container.start();
        Wait.until("the listener has done them all", ledger::isExact);

        container.stop();

        Wait.until("they are all back", () -> lab.queues().ready(Shop.ORDERS) == 10);
    }

    @Test
    void ackingByHandUnderAutoClosesTheChannel(Sandbox lab) throws Exception {
        Fixtures.backlog(lab, 1);
        CompletableFuture<ShutdownSignalException> closed = new CompletableFuture<>();
        SimpleMessageListenerContainer container = container(lab, lab.factory(), 1, order -> {});
        container.setMessageListener((ChannelAwareMessageListener) (message, channel) -> {
            channel.addShutdownListener(closed::complete);
            channel.basicAck(message.getMessageProperties().getDeliveryTag(), /* multiple= */ false);
        });

        container.start();

        assertThat(closed.get(45, SECONDS)).hasMessageContaining("unknown delivery tag");
    }

    @Test
    void aListenerHolds250OrdersUnlessYouSetItsPrefetch(Sandbox lab) throws Exception {
        Fixtures.backlog(lab, 300);
        CompletableFuture<Boolean> gate = new CompletableFuture<>();
        SimpleMessageListenerContainer ours = container(lab, lab.factory(), 1, order -> gate.join());
        SimpleMessageListenerContainer plain = new SimpleMessageListenerContainer(ours.getConnectionFactory());
        lab.closeLater(plain::stop);
        Consumer<Message> work = Fixtures.stuckUntil(lab, gate);
        plain.setQueueNames(Shop.ORDERS);
        plain.setMessageListener(work::accept);

        ours.start();
        Wait.until(
                "ours holds one",
                () -> lab.journal().unacked() == 1 && lab.queues().ready(Shop.ORDERS) == 299);
        plain.start();
        Wait.until(
                "the other holds 250",
                () -> lab.journal().unacked() == 251 && lab.queues().ready(Shop.ORDERS) == 49);
    }

    @Test
    void aFailingOrderStopsTheListenerAndStaysInTheQueue(Sandbox lab) throws Exception {
        Fixtures.backlog(lab, 3);
        AtomicInteger attempts = new AtomicInteger();
        SimpleMessageListenerContainer container = container(lab, lab.factory(), 10, order -> {
            attempts.incrementAndGet();
            throw new IllegalStateException("the warehouse is closed");
        });

        container.start();

        Wait.until(
                "it has stopped",
                () -> !container.isActive()
                        && lab.queues().ready(Shop.ORDERS) == 3
                        && lab.queues().consumers(Shop.ORDERS) == 0);
        assertThat(attempts).hasValue(1);
        assertThat(failures.get(0)).hasRootCauseMessage("the warehouse is closed");
    }

    @Test
    void anErrorStopsTheListenerAndIsReported(Sandbox lab) throws Exception {
        Fixtures.backlog(lab, 3);
        Error error = new StackOverflowError("the order refers to itself");
        SimpleMessageListenerContainer container = container(lab, lab.factory(), 10, order -> {
            throw error;
        });

        container.start();

        Wait.until("it has stopped", () -> !container.isActive() && lab.queues().ready(Shop.ORDERS) == 3);
        Wait.untilAsserted(() -> assertThat(failures).contains(error));
    }

    private void crash(Sandbox lab, Consumer<SimpleMessageListenerContainer> adjust) {
        int before = lab.journal().count(DELIVER);
        Link link = lab.link();
        CompletableFuture<Boolean> gate = new CompletableFuture<>();
        SimpleMessageListenerContainer container = container(lab, lab.factory(link.port()), 10, order -> gate.join());
        lab.closeLater(() -> gate.complete(true));
        adjust.accept(container);
        container.start();
        Wait.until("the listener holds every order", () -> lab.journal().count(DELIVER) == before + 10);

        link.takeDown();

        Wait.until("the listener is gone", () -> lab.queues().consumers(Shop.ORDERS) == 0);
        container.stop(() -> {});
    }

    private SimpleMessageListenerContainer container(
            Sandbox lab, ConnectionFactory factory, int prefetch, Consumer<Order> work) {
        CachingConnectionFactory connections = new CachingConnectionFactory(factory);
        lab.closeLater(connections::destroy);
        SimpleMessageListenerContainer container = SpringWorker.container(connections, prefetch, work, failures::add);
        container.setReceiveTimeout(20); // how soon an idle listener notices a stop
        lab.closeLater(container::stop);
        return container;
    }
}
