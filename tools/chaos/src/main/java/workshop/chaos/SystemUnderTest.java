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
import workshop.lab.Fault;
import workshop.lab.Network;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.lab.server.Node;

/** The cluster, two consumer processes and the clients' links to the nodes, and the ways to make each of them fail. */
final class SystemUnderTest {
    static final String QUEUE = Topology.FOR_REDIS;
    private static final String READY = "Waiting for";

    private final Sandbox lab;
    private final Class<?> consumerMain;
    private final Network producerNetwork;
    private final Network consumerNetwork;
    private final List<Child> consumers = new ArrayList<>();

    SystemUnderTest(Sandbox lab, boolean naive) throws IOException, TimeoutException {
        this.lab = lab;
        consumerMain = naive ? NaiveConsumer.class : RedisConsumer.class;
        producerNetwork = lab.newNetwork();
        consumerNetwork = lab.newNetwork();
        lab.redis();
        Topology.declarePayments(lab.queues().channel());
        lab.nodes().forEach(Node::saveNewQuorumQueues);
        consumers.addAll(List.of(launchConsumer(), launchConsumer()));
        consumers.forEach(consumer -> consumer.awaitLine(READY));
    }

    Broker brokerForProducer() {
        return Broker.at(url(producerNetwork));
    }

    Fault faultFor(Slot slot) {
        Node picked = lab.nodes().get(slot.target() % 3);
        int oneOfTwo = slot.target() % 2;
        return switch (slot.kind()) {
            case KILL_LEADER -> {
                Node leader = leader();
                yield Fault.kill(leader).describedAs("kill the queue's leader, " + leader);
            }
            case KILL_NODE -> Fault.kill(picked);
            case FREEZE_NODE -> Fault.freeze(picked);
            case CUT_PRODUCER -> swallow("the producer's link", producerNetwork, oneOfTwo == 0);
            case CUT_CONSUMERS -> swallow("the consumers' links", consumerNetwork, oneOfTwo == 0);
            case KILL_CONSUMER ->
                Fault.kill(
                        "consumer " + (oneOfTwo + 1),
                        consumers.get(oneOfTwo),
                        () -> consumers.set(oneOfTwo, launchConsumer()));
        };
    }

    /**
     * Stops the consumers once the queue is empty. An order that they hand back is not lost, so they are started again.
     * Returns how many are left when that no longer helps.
     */
    int drain() throws IOException, TimeoutException {
        for (int before = Integer.MAX_VALUE; ; ) {
            consumers.replaceAll(consumer -> consumer.isAlive() ? consumer : launchConsumer());
            Wait.upTo(
                    Duration.ofMinutes(1),
                    () -> consumers.stream().allMatch(consumer -> consumer.count(READY) > 0 || !consumer.isAlive()));
            Wait.upTo(Duration.ofSeconds(10), () -> lab.queues().ready(QUEUE) == 0);
            consumers.forEach(Child::ctrlC);
            Wait.until("the consumers are gone", () -> lab.queues().consumers(QUEUE) == 0);
            int left = lab.queues().ready(QUEUE);
            if (left == 0 || left >= before) {
                return left;
            }
            before = left;
        }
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

    private static Fault swallow(String what, Network network, boolean towardsTheBroker) {
        return towardsTheBroker ? Fault.swallowRequests(what, network) : Fault.swallowReplies(what, network);
    }

    private Node leader() {
        String name = lab.management().getQueue(lab.vhost(), QUEUE).getNode();
        return lab.nodes().stream()
                .filter(node -> node.name().equals(name))
                .findFirst()
                .orElse(lab.node());
    }

    private Child launchConsumer() {
        return lab.launch("consumer", Map.of("RABBITMQ_URL", url(consumerNetwork)), consumerMain);
    }

    private String url(Network network) {
        return lab.url(network) + "?heartbeat=2";
    }
}
