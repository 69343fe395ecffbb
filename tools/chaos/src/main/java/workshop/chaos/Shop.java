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

/** The system under test: the cluster, two consumer processes and the links to them, and how each of them fails. */
final class Shop {
    static final String QUEUE = Topology.FOR_REDIS;

    /** A fault that has been aimed, and can be caused with no further delay. */
    record Blow(String description, Runnable cause, Runnable mend) {}

    private final Sandbox lab;
    private final Class<?> consumerMain;
    private final List<Link> producerLinks;
    private final List<Link> consumerLinks;
    private final List<Child> consumers = new ArrayList<>();

    Shop(Sandbox lab, boolean naive) throws IOException, TimeoutException {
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

    Broker producersBroker() {
        return Broker.at(url(producerLinks));
    }

    Blow aim(Fault fault) {
        Node picked = lab.nodes().get(fault.pick() % 3);
        int coin = fault.pick() % 2;
        return switch (fault.kind()) {
            case KILL_LEADER -> {
                Node leader = leader();
                yield new Blow("kill the queue's leader, " + leader, leader::kill, leader::start);
            }
            case KILL_NODE -> new Blow("kill " + picked, picked::kill, picked::start);
            case FREEZE_NODE -> new Blow("freeze " + picked, picked::freeze, picked::thaw);
            case CUT_PRODUCER -> cut("the producer's link", producerLinks, coin == 0);
            case CUT_CONSUMERS -> cut("the consumers' links", consumerLinks, coin == 0);
            case KILL_CONSUMER ->
                new Blow(
                        "kill consumer " + (coin + 1),
                        consumers.get(coin)::kill,
                        () -> consumers.set(coin, launchConsumer()));
        };
    }

    /** Has the consumers finish what they hold. What was still queued or handed back is no loss, so it is consumed too. */
    void drain() throws IOException, TimeoutException {
        do {
            consumers.replaceAll(consumer -> consumer.isAlive() ? consumer : launchConsumer());
            Wait.upTo(Duration.ofSeconds(10), () -> lab.ready(QUEUE) == 0);
            consumers.forEach(Child::ctrlC);
            Wait.until("the consumers are gone", () -> lab.consumers(QUEUE) == 0);
        } while (lab.ready(QUEUE) > 0);
    }

    /** What the consumers that gave up by themselves last said. */
    List<String> lastWordsOfTheDead() {
        return consumers.stream()
                .filter(consumer -> !consumer.isAlive())
                .map(consumer -> {
                    List<String> lines = consumer.lines();
                    return String.join(" ", lines.subList(Math.max(0, lines.size() - 2), lines.size()));
                })
                .toList();
    }

    /** A real link goes quiet before anyone notices, so traffic in one direction vanishes first. */
    private static Blow cut(String what, List<Link> links, boolean towardsTheBroker) {
        return new Blow(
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
