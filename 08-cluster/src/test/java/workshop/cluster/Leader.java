package workshop.cluster;

import java.io.IOException;
import java.util.concurrent.TimeoutException;
import workshop.lab.Sandbox;
import workshop.lab.server.Node;

/** The node that leads the orders queue. */
final class Leader {
    private Leader() {}

    /** A quorum queue starts out with its leader on the node that it is declared through. */
    static void declareOrdersOn(Node node, Sandbox lab) throws IOException, TimeoutException {
        Orders.declare(lab.factory(node.port()).newConnection().createChannel());
    }

    static String seenBy(Node asked, Sandbox lab) {
        return asked.management().getQueue(lab.vhost(), Orders.QUEUE).getLeaderNode();
    }
}
