package workshop.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.Test;
import workshop.common.Broker;
import workshop.lab.LabTest;
import workshop.lab.Sandbox;
import workshop.lab.server.Node;

@LabTest(nodes = 3)
class FailoverTest {
    @Test
    void anAddressListSpreadsConnectionsOverTheNodes(Sandbox lab) {
        Broker broker = Broker.at(lab.url());
        Set<Integer> ports = new HashSet<>();

        // By chance alone, 60 connections miss a node once in ten billion runs.
        for (int i = 0; i < 60 && ports.size() < 3; i++) {
            ports.add(lab.closeLater(broker.connectConsumer("consumer")).getPort());
        }

        assertThat(ports).hasSameElementsAs(lab.nodes().stream().map(Node::port).toList());
    }

    @Test
    void heartbeatsGetClientsOffAFrozenLeader(Sandbox lab) throws Exception {
        Node leader = lab.node();
        Shop shop = Shop.on(leader, lab, "?heartbeat=1");
        assertThat(Shop.leader(leader, lab)).isEqualTo(leader.name());

        leader.freeze();
        shop.awaitFlow();

        leader.thaw();
        shop.awaitFlow();
        shop.assertNothingIsLost();
    }

    @Test
    void aRollingRestartUnderLoadLosesNothing(Sandbox lab) throws Exception {
        Shop shop = Shop.on(lab.node(), lab, "");

        for (Node node : lab.nodes()) {
            node.run("sh", "-ec", Lesson.commands("rabbitmq-upgrade"));
            node.stop();
            shop.awaitFlow();
            node.start();
        }

        shop.awaitFlow();
        shop.assertNothingIsLost();
    }
}
