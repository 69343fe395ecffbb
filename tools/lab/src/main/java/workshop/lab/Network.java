package workshop.lab;

import com.rabbitmq.client.Address;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import workshop.lab.journal.Event;
import workshop.lab.journal.Journal;
import workshop.lab.server.Node;
import workshop.lab.server.Ports;

/** All that lies between some clients and a broker: a {@link Link} to each of its nodes. */
public final class Network implements AutoCloseable {
    private final List<Node> nodes;
    private final List<Link> links;

    public Network(List<Node> nodes, Journal journal) {
        this.nodes = nodes;
        links = nodes.stream().map(node -> new Link(node.port(), journal)).toList();
    }

    /** In the order of the nodes. */
    public List<Link> links() {
        return links;
    }

    /** The link to the first node, which is the only one outside a cluster. */
    public Link link() {
        return links.get(0);
    }

    public Link linkTo(Node node) {
        return links.get(nodes.indexOf(node));
    }

    public List<Address> addresses() {
        return links.stream().map(link -> new Address(Ports.HOST, link.port())).toList();
    }

    /** Does the same to every link, as in {@code each(Link::cut)}. */
    public void each(Consumer<Link> action) {
        links.forEach(action);
    }

    /** Cuts every connection, and lets new ones through to one node only. Returns the link to that node. */
    public Link leaveOnly(Node node) {
        Link left = linkTo(node);
        List<Link> others = links.stream().filter(link -> !link.equals(left)).toList();
        // In this order, a client that reconnects at once gets through, and is not cut a second time.
        others.forEach(Link::refuseNewConnections);
        left.cut();
        left.restore();
        others.forEach(Link::cut);
        return left;
    }

    /** As {@link Link#before}, on whichever link sees the moment first. */
    public Trap before(Predicate<Event> moment, Runnable fault) {
        return Trap.before(moment, fault).setOn(links);
    }

    /** As {@link Link#after}, on whichever link sees the moment first. */
    public Trap after(Predicate<Event> moment, Runnable fault) {
        return Trap.after(moment, fault).setOn(links);
    }

    @Override
    public void close() throws IOException {
        for (Link link : links) {
            link.close();
        }
    }
}
