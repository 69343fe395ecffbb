package workshop.cluster;

import com.rabbitmq.client.Address;
import java.util.ArrayList;
import java.util.List;
import workshop.lab.Link;
import workshop.lab.Network;
import workshop.lab.Sandbox;

/** Shows an answer that takes every cluster to have three nodes. */
final class FourNodes {
    static final String ADVICE = "Use every address in the list, which can have more than three.";

    private FourNodes() {}

    /** The network's three addresses, with that of a node that is down before the last. */
    static List<Address> addresses(Sandbox lab, Network network) {
        Link down = lab.link();
        down.takeDown();
        List<Address> addresses = new ArrayList<>(network.addresses());
        addresses.add(2, new Address(addresses.get(0).getHost(), down.port()));
        return addresses;
    }
}
