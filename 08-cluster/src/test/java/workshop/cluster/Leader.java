package workshop.cluster;

import com.rabbitmq.http.client.domain.QueueInfo;
import java.io.IOException;
import java.util.concurrent.TimeoutException;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.lab.server.Node;

/** The node that leads the orders queue. */
final class Leader {
    private Leader() {}

    /** A quorum queue starts out with its leader on the node that it is declared through. */
    static void declareOrdersOn(Node node, Sandbox lab) throws IOException, TimeoutException {
        Orders.declare(lab.factory(node.port()).newConnection().createChannel());
    }

    /** Null for as long as that node knows of no leader, or of no such queue. */
    static String seenBy(Node asked, Sandbox lab) {
        QueueInfo queue = asked.management().getQueue(lab.vhost(), Orders.QUEUE);
        return queue == null ? null : queue.getLeaderNode();
    }

    static void await(Node leader, Node asked, Sandbox lab) {
        Wait.until(
                asked + " sees that " + leader + " leads", () -> leader.name().equals(seenBy(asked, lab)));
    }
}
