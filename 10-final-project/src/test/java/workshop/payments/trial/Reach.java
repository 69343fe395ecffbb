package workshop.payments.trial;

import java.util.List;
import java.util.stream.IntStream;
import workshop.lab.Link;
import workshop.lab.Network;
import workshop.lab.server.Node;

/** A network on which only one node can be reached. It sees whether a service tries more than one address. */
final class Reach {
    /** A service that picks each address by chance does this four times in a million. */
    private static final int STUBBORN = 12;

    private final Link open;
    private final int connectionsBefore;
    private final List<Link> closed;
    private final int[] refusalsBefore;

    Reach(Network network, Node only) {
        open = network.linkTo(only);
        connectionsBefore = open.connections();
        closed = network.links().stream().filter(link -> !link.equals(open)).toList();
        refusalsBefore = closed.stream().mapToInt(Link::refusals).toArray();
        network.leaveOnly(only);
    }

    boolean triesOneAddressOnly() {
        int[] tries = IntStream.range(0, closed.size())
                .map(i -> closed.get(i).refusals() - refusalsBefore[i])
                .filter(refusals -> refusals > 0)
                .toArray();
        return open.connections() == connectionsBefore && tries.length == 1 && tries[0] >= STUBBORN;
    }
}
