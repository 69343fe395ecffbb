package workshop.workqueues;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Connection;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import workshop.common.Broker;
import workshop.lab.Link;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.workqueues.solution.PackingLine;

class PackingLineSolutionTest extends PackingLineCheck {
    @Override
    Class<?> answer() {
        return PackingLine.class;
    }

    @Test
    void tasksThatWaitedInThePoolAcrossAReconnectArePackedOnce(Sandbox lab) throws Exception {
        Depot depot = new Depot(lab);
        depot.send(4);
        Link link = lab.link();
        Connection connection = lab.closeLater(Broker.at(lab.url(link.port())).connectConsumer("line"));
        List<Runnable> busyPool = new CopyOnWriteArrayList<>();
        PackingLine.consume(connection.createChannel(), busyPool::add, depot::finish);
        Wait.until("four tasks wait for a thread", () -> busyPool.size() == 4);

        link.cut();
        Wait.until("the same four have come again", () -> busyPool.size() == 8);
        busyPool.forEach(Runnable::run);

        assertThat(depot.ledger.report()).isEqualTo("Sent 4 tasks. Done: 4. None lost, none done twice.");
    }
}
