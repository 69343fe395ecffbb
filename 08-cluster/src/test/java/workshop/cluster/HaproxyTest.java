package workshop.cluster;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.http.client.domain.ConnectionInfo;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;
import workshop.common.Broker;
import workshop.lab.LabTest;
import workshop.lab.NeedsDocker;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.lab.server.Node;
import workshop.lab.server.Server;

@NeedsDocker
@LabTest(nodes = 3)
class HaproxyTest {
    @Test
    void spreadsConnectionsEvenlyAndMovesThemOffADeadNode(Sandbox lab) throws Exception {
        Server proxy = lab.node().haproxy(Files.readString(Lesson.file("haproxy.cfg")));
        lab.closeLater(proxy::kill);
        proxy.start();
        String url = lab.url(proxy.port());
        for (int i = 0; i < 9; i++) {
            lab.closeLater(Broker.at(url).connectConsumer("idle"));
        }
        Wait.untilAsserted(() -> assertThat(nodesOf("idle", lab).stream()
                        .collect(groupingBy(node -> node, counting()))
                        .values())
                .hasSize(3)
                .allMatch(count -> count >= 2));
        OrderFlow orders = new OrderFlow(lab, url);
        orders.awaitFlow();
        Wait.until("the consumer is listed", () -> !nodesOf("consumer", lab).isEmpty());
        String doomed = nodesOf("consumer", lab).get(0);

        lab.nodes().stream().filter(node -> node.name().equals(doomed)).forEach(Node::kill);

        orders.awaitFlow();
        orders.assertNothingIsLost();
        Wait.untilAsserted(() -> assertThat(nodesOf("idle", lab)).hasSize(9).doesNotContain(doomed));
    }

    /** The node of each connection with that name. */
    private static List<String> nodesOf(String name, Sandbox lab) {
        return lab.management().getConnections().stream()
                .filter(each -> each.getClientProperties() != null
                        && name.equals(each.getClientProperties().getConnectionName()))
                .map(ConnectionInfo::getNode)
                .toList();
    }
}
