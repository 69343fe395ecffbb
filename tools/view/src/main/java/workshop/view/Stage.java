package workshop.view;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import workshop.lab.Entrance;
import workshop.lab.Network;
import workshop.lab.journal.Event;
import workshop.lab.journal.Journal;
import workshop.lab.journal.ServerChange;
import workshop.lab.server.Node;
import workshop.lab.server.Ports;

/** A broker with a link in front of each node, on a port of the caller's choice, and the live page of all that passes. */
public final class Stage implements AutoCloseable {
    private final List<Node> nodes;
    private final List<Entrance> entrances = new ArrayList<>();
    private final List<AutoCloseable> recordings = new ArrayList<>();
    private final Network network;
    private final LivePage page;

    /**
     * Each port is open while its node is up, and refuses connections while it is down. Start the nodes first: the page
     * then knows their stored queues before the first client comes.
     */
    public Stage(List<Node> nodes, List<Integer> amqpPorts, int pagePort) throws IOException {
        this.nodes = nodes;
        Journal journal = new Journal();
        network = new Network(nodes, journal);
        for (int i = 0; i < nodes.size(); i++) {
            entrances.add(new Entrance(
                    Ports.address(amqpPorts.get(i)), network.links().get(i)::admit));
            recordings.add(nodes.get(i).recordFaultsIn(journal));
        }
        page = LivePage.withControls(pagePort, nodes, journal, new Controls(nodes, network, journal));
        journal.addListener(this::openOrClose);
        for (int i = 0; i < nodes.size(); i++) {
            if (nodes.get(i).isServing()) {
                entrances.get(i).open();
            }
        }
    }

    public String pageUrl() {
        return page.url();
    }

    @Override
    public void close() throws Exception {
        for (AutoCloseable recording : recordings) {
            recording.close();
        }
        entrances.forEach(Entrance::close);
        page.close();
        network.close();
    }

    private void openOrClose(Event event) {
        ServerChange change = event.serverChange();
        for (int i = 0; change != null && i < nodes.size(); i++) {
            if (!nodes.get(i).name().equals(event.server())) {
                continue;
            }
            switch (change) {
                case READY -> entrances.get(i).open();
                case KILLED, SHUT_DOWN -> entrances.get(i).close();
                default -> {}
            }
        }
    }
}
