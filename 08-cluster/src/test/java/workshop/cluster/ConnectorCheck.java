package workshop.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Address;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import workshop.cluster.exercise.Connector;
import workshop.lab.ExerciseCheck;
import workshop.lab.Link;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

@ExerciseCheck(nodes = 3)
class ConnectorCheck {
    interface Answer {
        Connection connect(ConnectionFactory factory, List<Address> nodes) throws Exception;
    }

    Answer answer() {
        return Connector::connect;
    }

    @Test
    void connectsAndRecoversThroughWhicheverNodeIsLeft(Sandbox lab) throws Exception {
        connectWithOnly(0, lab).abort();
        connectWithOnly(1, lab).abort();
        Connection connection = connectWithOnly(2, lab);

        for (int node = 0; node < 3; node++) {
            Link left = lab.network().leaveOnly(lab.nodes().get(node));
            assertThat(Wait.upTo(
                            Duration.ofSeconds(3), () -> connection.isOpen() && connection.getPort() == left.port()))
                    .withFailMessage(
                            "The connection lost its node, and did not come back on node %d, which was up.%n"
                                    + "Recovery must stay on, and it tries only the addresses given to newConnection.",
                            node + 1)
                    .isTrue();
        }
    }

    private Connection connectWithOnly(int node, Sandbox lab) throws Exception {
        Link left = lab.network().leaveOnly(lab.nodes().get(node));
        ConnectionFactory factory = lab.factory();
        factory.setAutomaticRecoveryEnabled(true);
        factory.setNetworkRecoveryInterval(10);
        Connection connection;
        try {
            connection = answer().connect(factory, lab.network().addresses());
        } catch (IOException e) {
            throw new AssertionError(
                    "Only node " + (node + 1) + " of 3 could be reached, and connect failed without trying it.\n"
                            + "A cluster does not tell a client about its nodes: the client must know them all.",
                    e);
        }
        assertThat(connection != null && lab.closeLater(connection).isOpen() && connection.getPort() == left.port())
                .withFailMessage("Node %d was up, and connect returned no open connection to it.", node + 1)
                .isTrue();
        return connection;
    }
}
