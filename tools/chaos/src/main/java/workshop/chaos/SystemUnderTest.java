package workshop.chaos;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import workshop.common.Broker;
import workshop.idempotency.RedisConsumer;
import workshop.idempotency.Topology;
import workshop.lab.Child;
import workshop.lab.Link;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.lab.server.Node;

/** The cluster, two consumer processes and the clients' links to the nodes, and the ways to make each of them fail. */
final class SystemUnderTest {
    static final String QUEUE = Topology.FOR_REDIS;

    /** A fault whose target is already looked up, so that causing it takes no further time. */
    record PreparedFault(String description, Runnable cause, Runnable repair) {}

    private final Sandbox lab;
    private final Class<?> consumerMain;
    private final List<Link> producerLinks;
    private final List<Link> consumerLinks;
    private final List<Child> consumers = new ArrayList<>();

    SystemUnderTest(Sandbox lab, boolean naive) throws IOException, TimeoutException {
        this.lab = lab;
        consumerMain = naive ? NaiveConsumer.class : RedisConsumer.class;
        producerLinks = lab.nodes().stream().map(lab::link).toList();
        consumerLinks = lab.nodes().stream().map(lab::link).toList();
        lab.redis();
        Topology.declarePayments(lab.channel());
        lab.nodes().forEach(Node::saveNewQuorumQueues);
        consumers.addAll(List.of(launchConsumer(), launchConsumer()));
        consumers.forEach(consumer -> consumer.awaitLine("Waiting for"));
    }

    Broker brokerForProducer() {
        return Broker.at(url(producerLinks));
    }

    PreparedFault prepare(Fault fault) {
        Node picked = lab.nodes().get(fault.target() % 3);
        int oneOfTwo = fault.target() % 2;
        return switch (fault.kind()) {
            case KILL_LEADER -> {
                Node leader = leader();
                yield new PreparedFault("kill the queue's leader, " + leader, leader::kill, leader::start);
            }
            case KILL_NODE -> new PreparedFault("kill " + picked, picked::kill, picked::start);
            case FREEZE_NODE -> new PreparedFault("freeze " + picked, picked::freeze, picked::thaw);
            case CUT_PRODUCER -> cut("the producer's link", producerLinks, oneOfTwo == 0);
            case CUT_CONSUMERS -> cut("the consumers' links", consumerLinks, oneOfTwo == 0);
            case KILL_CONSUMER ->
                new PreparedFault(
                        "kill consumer " + (oneOfTwo + 1),
                        consumers.get(oneOfTwo)::kill,
                        () -> consumers.set(oneOfTwo, launchConsumer()));
        };
    }

    /** Stops the consumers once the queue is empty. An order that they hand back is not lost, so they are started again. */
    void drain() throws IOException, TimeoutException {
        do {
            consumers.replaceAll(consumer -> consumer.isAlive() ? consumer : launchConsumer());
            Wait.upTo(Duration.ofSeconds(10), () -> lab.queues().ready(QUEUE) == 0);
            consumers.forEach(Child::ctrlC);
            Wait.until("the consumers are gone", () -> lab.queues().consumers(QUEUE) == 0);
        } while (lab.queues().ready(QUEUE) > 0);
    }

    /** The last two lines of output of each consumer that stopped by itself. */
    List<String> lastOutputOfStoppedConsumers() {
        return consumers.stream()
                .filter(consumer -> !consumer.isAlive())
                .map(consumer -> {
                    List<String> lines = consumer.lines();
                    return String.join(" ", lines.subList(Math.max(0, lines.size() - 2), lines.size()));
                })
                .toList();
    }

    /** A real link goes quiet before anyone notices, so traffic in one direction vanishes first. */
    private static PreparedFault cut(String what, List<Link> links, boolean towardsTheBroker) {
        return new PreparedFault(
                "cut " + what + ", losing what goes " + (towardsTheBroker ? "to" : "from") + " the broker",
                () -> links.forEach(towardsTheBroker ? Link::swallowRequests : Link::swallowReplies),
                () -> links.forEach(Link::cut));
    }

    private Node leader() {
        String name = lab.management().getQueue(lab.vhost(), QUEUE).getNode();
        return lab.nodes().stream()
                .filter(node -> node.name().equals(name))
                .findFirst()
                .orElse(lab.node());
    }

    private Child launchConsumer() {
        return lab.launch("consumer", Map.of("RABBITMQ_URL", url(consumerLinks)), consumerMain);
    }

    private String url(List<Link> links) {
        return lab.url(links.stream().mapToInt(Link::port).toArray()) + "?heartbeat=2";
    }
}
