package workshop.cluster;

import com.rabbitmq.client.Address;
import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeoutException;
import workshop.lab.Link;
import workshop.lab.Sandbox;
import workshop.lab.server.Node;
import workshop.lab.server.Ports;

/** Lets a test choose which node of the cluster a client talks to. */
final class Nodes {
    private Nodes() {}

    /** A link to each node. Clients pick a node at random; this leaves them one choice until the rest are restored. */
    static List<Link> linksOpenOnlyTo(Node open, Sandbox lab) {
        List<Link> links = lab.nodes().stream().map(lab::link).toList();
        leaveOnly(lab.nodes().indexOf(open), links);
        return links;
    }

    /** Cuts every connection, and lets new ones through to one node only. Returns the link to that node. */
    static Link leaveOnly(int node, List<Link> links) {
        links.forEach(Link::takeDown);
        links.get(node).restore();
        return links.get(node);
    }

    static String url(Sandbox lab, List<Link> links) {
        return lab.url(links.stream().mapToInt(Link::port).toArray());
    }

    static List<Address> addresses(List<Link> links) {
        return links.stream().map(link -> new Address(Ports.HOST, link.port())).toList();
    }

    /** A queue starts out on the node that it is declared through: a quorum queue has its leader there. */
    static Channel channelOn(Node node, Sandbox lab) throws IOException, TimeoutException {
        var factory = lab.factory();
        factory.setPort(node.port());
        return factory.newConnection().createChannel();
    }

    /** The leader of the orders queue, as one node sees it. */
    static String leader(Node asked, Sandbox lab) {
        return asked.management().getQueue(lab.vhost(), Orders.QUEUE).getLeaderNode();
    }
}
