package workshop.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import workshop.common.Broker;
import workshop.common.ConfirmedPublisher;
import workshop.common.Outcome;
import workshop.lab.LabTest;
import workshop.lab.NeedsDocker;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.lab.server.Node;

@NeedsDocker
@LabTest(nodes = 3)
class PartitionTest {
    @Test
    void onlyTheMajoritySideOfAPartitionConfirms(Sandbox lab) throws Exception {
        Node leader = lab.node();
        Node follower = lab.nodes().get(1);
        Leader.declareOrdersOn(leader, lab);
        OrderFlow majority = new OrderFlow(lab, lab.url(follower.port()));
        majority.awaitFlow();
        Leader.await(leader, follower, lab);

        leader.partition();

        // The old leader is up, and lets a new client in. Nothing tells that client which side it is on.
        ConfirmedPublisher minority = lab.closeLater(
                new ConfirmedPublisher(Broker.at(lab.url(leader.port())), "minority", 1, Duration.ofMinutes(2)));
        majority.ledger.sent("stranded order");
        FutureTask<Outcome> stranded = new FutureTask<>(() -> Producer.send(minority, "stranded order"));
        new Thread(stranded).start();
        majority.awaitFlow();
        Wait.untilAsserted(() -> assertThat(Leader.seenBy(follower, lab)).isNotIn(null, leader.name()));
        assertThat(stranded).isNotDone();

        leader.rejoin();

        assertThat(stranded.get().isConfirmed()).isTrue();
        majority.assertNothingIsLost();
    }
}
