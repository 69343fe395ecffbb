package workshop.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.FutureTask;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import workshop.common.Broker;
import workshop.common.ConfirmedPublisher;
import workshop.common.Outcome;
import workshop.lab.LabTest;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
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

    /** A full queue refuses just as one between leaders does, and can be made to on cue. */
    @Test
    void theProducerSendsARefusedOrderAgain(Sandbox lab) throws Exception {
        lab.policy("full", "^lesson08.orders$", Map.of("max-length", 1));
        Orders.declare(lab.channel());
        ConfirmedPublisher publisher = lab.closeLater(new ConfirmedPublisher(Broker.at(lab.url()), "producer"));
        Wait.until(
                "the queue refuses",
                () -> !publisher
                        .publish("", Orders.QUEUE, "filler", new byte[0])
                        .join()
                        .isConfirmed());

        FutureTask<Outcome> outcome = new FutureTask<>(() -> Producer.send(publisher, "order 1"));
        new Thread(outcome).start();
        assertThat(Wait.upTo(Duration.ofMillis(200), outcome::isDone)).isFalse();
        List<String> arrived = new ArrayList<>(lab.drainTexts(Orders.QUEUE));

        assertThat(outcome.get().isConfirmed()).isTrue();
        arrived.addAll(lab.drainTexts(Orders.QUEUE));
        assertThat(arrived).containsOnlyOnce("order 1");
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
