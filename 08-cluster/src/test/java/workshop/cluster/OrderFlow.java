package workshop.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Connection;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import workshop.common.Broker;
import workshop.common.ConfirmedPublisher;
import workshop.common.Outcome;
import workshop.common.Subscription;
import workshop.lab.Fault;
import workshop.lab.Ledger;
import workshop.lab.Link;
import workshop.lab.Network;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.lab.server.Node;

/** The lesson's producer and consumer under a steady flow of orders, with a Ledger between them. */
final class OrderFlow implements AutoCloseable {
    private static final int SENDERS = 2;

    final Ledger ledger = new Ledger("orders");
    private final Network network;
    private final Connection consumer;
    private final Subscription subscription;
    private final ConfirmedPublisher publisher;
    private final List<Outcome> failures = new CopyOnWriteArrayList<>();
    private final ScheduledExecutorService senders = Executors.newScheduledThreadPool(SENDERS);
    private final AtomicInteger numbers = new AtomicInteger();

    OrderFlow(Sandbox lab, String url) throws IOException {
        network = lab.network();
        Broker broker = Broker.at(url);
        consumer = lab.closeLater(broker.connectConsumer("consumer"));
        subscription = Consumer.consume(consumer, ledger::applied);
        publisher = new ConfirmedPublisher(broker, "producer", 1_000, Duration.ofMinutes(2));
        for (int i = 0; i < SENDERS; i++) {
            var unused = senders.scheduleWithFixedDelay(this::sendOne, 0, 20, TimeUnit.MILLISECONDS);
        }
        lab.closeLater(this);
    }

    /** A flow that knows every node, and starts out with both of its connections on the given one. */
    static OrderFlow on(Node first, Sandbox lab, String options) throws IOException {
        Network network = lab.network();
        network.leaveOnly(first);
        OrderFlow orders = new OrderFlow(lab, lab.url(network) + options);
        network.each(Link::restore);
        orders.awaitFlow();
        return orders;
    }

    /** Waits until orders that are yet to be sent have been confirmed and consumed. */
    void awaitFlow() {
        int goal = ledger.sentCount() + 10;
        Wait.until(
                "new orders are confirmed and consumed",
                () -> subscription.ended().isDone()
                        || (ledger.confirmedCount() >= goal && ledger.distinctCount() >= goal));
        assertThat(subscription.ended()).as("the consumer").isNotDone();
    }

    /** Breaks both connections of a flow from {@link #on}, and waits until the consumer has a new one. */
    void cutAndAwaitReconnection() {
        Fault cut = Fault.cut("every link", network);
        cut.cause();
        Wait.until("the consumer has lost its connection", () -> !consumer.isOpen());
        cut.repair();
        Wait.until("the consumer has a new connection", consumer::isOpen);
    }

    /** Stops the flow. Every order must then be confirmed and consumed; some may have come twice. */
    void assertNothingIsLost() throws InterruptedException {
        senders.shutdown();
        assertThat(senders.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
        assertThat(failures).isEmpty();
        Wait.untilAsserted(() -> assertThat(ledger.lost()).as(ledger.report()).isEmpty());
    }

    private void sendOne() {
        String order = "order " + numbers.incrementAndGet();
        ledger.sent(order);
        try {
            Outcome outcome = Producer.send(publisher, order);
            if (outcome.isConfirmed()) {
                ledger.confirmed(order);
            } else {
                failures.add(outcome);
            }
        } catch (InterruptedException closing) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public void close() {
        senders.shutdownNow();
        Thread.currentThread().interrupt(); // so that, with nodes still down, the publisher does not wait for confirms
        publisher.close();
        Thread.interrupted();
    }
}
