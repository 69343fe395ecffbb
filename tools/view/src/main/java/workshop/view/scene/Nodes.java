package workshop.view.scene;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import workshop.lab.journal.ServerChange;

/** The broker's nodes, and what is wrong with each. */
final class Nodes {
    private static final class Node implements Box.Source {
        final String name;
        String trouble = "";
        boolean alarm;

        Node(String name) {
            this.name = name;
        }

        @Override
        public String id() {
            return Box.id("node", "", name);
        }

        @Override
        public Box box() {
            return new Box("node", "", name, "", trouble.isEmpty() && alarm ? "alarm" : trouble, Map.of());
        }
    }

    private final Map<String, Node> nodes = new LinkedHashMap<>();
    private final Topology topology;
    private final Broker broker;
    private final Picture picture;

    Nodes(List<String> names, Topology topology, Broker broker, Picture picture) {
        this.topology = topology;
        this.broker = broker;
        this.picture = picture;
        names.forEach(name -> nodes.put(name, new Node(name)));
        nodes.values().forEach(picture::changed);
    }

    boolean areACluster() {
        return nodes.size() > 1;
    }

    void changed(String name, ServerChange change, Draft step) {
        Node node = nodes.get(name);
        if (node == null) {
            return;
        }
        switch (change) {
            case KILLED, SHUT_DOWN -> {
                node.trouble = "down";
                node.alarm = false;
            }
            case STARTED -> {
                node.trouble = "starting";
                dropTransientMessages(name, step);
            }
            case FROZEN -> node.trouble = "frozen";
            case PARTITIONED -> node.trouble = "cut off";
            case READY, THAWED, REJOINED -> {
                node.trouble = "";
                topology.queues().forEach(queue -> queue.lastMove = step.nanos); // its statistics have stood still
            }
            case ALARM_RAISED, ALARM_CLEARED -> node.alarm = change == ServerChange.ALARM_RAISED;
        }
        picture.changed(node);
    }

    private void dropTransientMessages(String node, Draft step) {
        for (Queue queue : topology.queues()) {
            if (queue.type().equals("classic") && (!areACluster() || queue.node.equals(node))) {
                broker.dropWhere(queue, copy -> !copy.persistent(), "it was transient, and its node restarts", step);
            }
        }
    }
}
