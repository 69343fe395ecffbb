package workshop.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Connection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import workshop.common.Broker;
import workshop.lab.Fault;
import workshop.lab.LabTest;
import workshop.lab.Sandbox;
import workshop.lab.server.Node;

@LabTest(nodes = 3)
class FailoverTest {
    @Test
    void anAddressListSpreadsConnectionsOverTheNodes(Sandbox lab) {
        Broker broker = Broker.at(lab.url());
        for (Function<String, Connection> connect :
                List.<Function<String, Connection>>of(broker::connectConsumer, broker::connectPublisher)) {
            Set<Integer> ports = new HashSet<>();

            // By chance alone, 60 connections miss a node once in ten billion runs.
            for (int i = 0; i < 60 && ports.size() < 3; i++) {
                ports.add(lab.closeLater(connect.apply("client")).getPort());
            }

            assertThat(ports)
                    .hasSameElementsAs(lab.nodes().stream().map(Node::port).toList());
        }
    }

    @Test
    void heartbeatsGetClientsOffAFrozenLeader(Sandbox lab) throws Exception {
        Node leader = lab.node();
        OrderFlow orders = OrderFlow.on(leader, lab, "?heartbeat=1");
        Leader.await(leader, leader, lab);

        Fault freeze = Fault.freeze(leader);
        freeze.cause();
        orders.awaitFlow();

        freeze.repair();
        orders.awaitFlow();
        orders.assertNothingIsLost();
    }

    @Test
    void aRollingRestartUnderLoadLosesNothing(Sandbox lab) throws Exception {
        OrderFlow orders = OrderFlow.on(lab.node(), lab, "");

        for (Node node : lab.nodes()) {
            node.run("sh", "-ec", Lesson.commands("rabbitmq-upgrade"));
            Fault restart = Fault.restart(node);
            restart.cause();
            orders.awaitFlow();
            restart.repair();
        }

        orders.awaitFlow();
        orders.assertNothingIsLost();
    }
}
