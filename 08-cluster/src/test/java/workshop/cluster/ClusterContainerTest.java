package workshop.cluster;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.rabbitmq.client.Connection;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import org.testcontainers.containers.Network;
import org.testcontainers.images.builder.Transferable;
import org.testcontainers.junit.jupiter.Testcontainers;
import org.testcontainers.lifecycle.Startables;
import org.testcontainers.rabbitmq.RabbitMQContainer;
import workshop.common.Broker;
import workshop.common.ConfirmedPublisher;

/** A test against a real cluster of three nodes, which Testcontainers starts in Docker and removes afterwards. */
@Testcontainers(disabledWithoutDocker = true)
class ClusterContainerTest {
    private static final String CLUSTER = """
            cluster_formation.peer_discovery_backend = classic_config
            cluster_formation.classic_config.nodes.1 = rabbit@one
            cluster_formation.classic_config.nodes.2 = rabbit@two
            cluster_formation.classic_config.nodes.3 = rabbit@three
            """;

    @Test
    void aQuorumQueueOutlivesTheNodeThatLeadsIt() throws Exception {
        try (Network network = Network.newNetwork();
                RabbitMQContainer one = node("one", network);
                RabbitMQContainer two = node("two", network);
                RabbitMQContainer three = node("three", network)) {
            Startables.deepStart(one, two, three).join(); // together, because each node waits for the others
            Broker first = Broker.at(one.getAmqpUrl());
            Broker survivor = Broker.at(two.getAmqpUrl());
            try (Connection connection = first.connectPublisher("setup")) {
                Orders.declare(connection.createChannel()); // the node that declares a quorum queue leads it
            }
            send(first, "order 1");

            one.stop(); // kills the node, and deletes its disk

            send(survivor, "order 2"); // confirmed once the other two have elected a leader
            BlockingQueue<String> received = new LinkedBlockingQueue<>();
            try (Connection connection = survivor.connectConsumer("consumer")) {
                Consumer.consume(connection, received::add);
                assertEquals("order 1", received.poll(30, SECONDS));
                assertEquals("order 2", received.poll(30, SECONDS));
            }
        }
    }

    private static RabbitMQContainer node(String name, Network network) {
        return new RabbitMQContainer("rabbitmq:4.2.5-management")
                .withNetwork(network)
                .withNetworkAliases(name)
                .withCreateContainerCmdModifier(create -> create.withHostName(name)) // the node is rabbit@name
                .withEnv("RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS", "-setcookie only-for-this-test")
                .withCopyToContainer(Transferable.of(CLUSTER), "/etc/rabbitmq/conf.d/20-cluster.conf")
                .withStartupTimeout(Duration.ofMinutes(3));
    }

    private static void send(Broker broker, String order) throws InterruptedException {
        try (ConfirmedPublisher publisher = new ConfirmedPublisher(broker, "producer")) {
            Producer.send(publisher, order).orThrow();
        }
    }
}
