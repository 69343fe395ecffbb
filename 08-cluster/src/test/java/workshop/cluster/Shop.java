package workshop.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Address;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import workshop.common.Broker;
import workshop.common.ConfirmedPublisher;
import workshop.common.Outcome;
import workshop.common.Subscription;
import workshop.lab.Ledger;
import workshop.lab.Link;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.lab.server.Node;
import workshop.lab.server.Ports;

/** The lesson's producer and consumer under a steady flow of orders, with a Ledger between them. */
final class Shop implements AutoCloseable {
    private static final int TILLS = 4;

    final Ledger ledger = new Ledger("orders");
    private final Connection consumer;
    private final Subscription subscription;
    private final ConfirmedPublisher publisher;
    private final List<Outcome> failures = new CopyOnWriteArrayList<>();
    private final ScheduledExecutorService tills = Executors.newScheduledThreadPool(TILLS);
    private final AtomicInteger numbers = new AtomicInteger();
    private List<Link> links = List.of();

    Shop(Sandbox lab, String url) throws IOException {
        Broker broker = Broker.at(url);
        consumer = lab.closeLater(broker.connectConsumer("consumer"));
        subscription = Consumer.consume(consumer, ledger::applied);
        publisher = new ConfirmedPublisher(broker, "producer", 1_000, Duration.ofMinutes(2));
        for (int i = 0; i < TILLS; i++) {
            var unused = tills.scheduleWithFixedDelay(this::sendOne, 0, 20, TimeUnit.MILLISECONDS);
        }
        lab.closeLater(this);
    }

    /** A shop that knows every node, and starts out with both of its connections on the given one. */
    static Shop on(Node first, Sandbox lab, String options) throws IOException {
        List<Link> links = linksOpenOnlyTo(first, lab);
        Shop shop = new Shop(lab, url(lab, links) + options);
        shop.links = links;
        links.forEach(Link::restore);
        shop.awaitFlow();
        return shop;
    }

    /** A link to each node. Clients pick a node at random; this leaves them one choice until the rest are restored. */
    static List<Link> linksOpenOnlyTo(Node open, Sandbox lab) {
        List<Link> links = lab.nodes().stream().map(lab::link).toList();
        links.forEach(Link::takeDown);
        links.get(lab.nodes().indexOf(open)).restore();
        return links;
    }

    static String url(Sandbox lab, List<Link> links) {
        return lab.url(links.stream().mapToInt(Link::port).toArray());
    }

    static List<Address> addresses(List<Link> links) {
        return links.stream().map(link -> new Address(Ports.HOST, link.port())).toList();
    }

    /** A queue starts out on the node that it is declared through: a quorum queue has its leader there. */
    static Channel channelOn(Node node, Sandbox lab) throws IOException, TimeoutException {
        var factory = lab.factory();
        factory.setPort(node.port());
        return factory.newConnection().createChannel();
    }

    /** The leader of the orders queue, as one node sees it. */
    static String leader(Node asked, Sandbox lab) {
        return asked.management().getQueue(lab.vhost(), Orders.QUEUE).getLeaderNode();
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

    /** Breaks both connections, and waits until the consumer has a new one. */
    void cutAndAwaitReconnection() {
        links.forEach(Link::takeDown);
        Wait.until("the consumer has lost its connection", () -> !consumer.isOpen());
        links.forEach(Link::restore);
        Wait.until("the consumer has a new connection", consumer::isOpen);
    }

    /** Stops the flow. Every order must then be confirmed and consumed; some may have come twice. */
    void assertNothingIsLost() throws InterruptedException {
        tills.shutdown();
        assertThat(tills.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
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
        tills.shutdownNow();
        Thread.currentThread().interrupt(); // so that, with nodes still down, the publisher does not wait for confirms
        publisher.close();
        Thread.interrupted();
    }
}
