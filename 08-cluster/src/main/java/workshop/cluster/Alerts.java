package workshop.cluster;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeSet;
import tools.jackson.databind.JsonNode;
import workshop.common.Broker;

/** What is worth waking someone for. An alert's text stays the same for as long as its cause lasts. */
public final class Alerts implements AutoCloseable {
    private static final long UNKNOWN = -1;
    private static final Set<String> UNAVAILABLE = Set.of("down", "minority", "crashed", "stopped");

    private final ManagementApi api;
    private final ConsumerCounter consumerCounter;
    private final long maxDepth;
    private Map<String, List<String>> lastBacklogAlerts = Map.of();

    public Alerts(Broker broker, String managementUrl, long maxDepth) {
        this.api = new ManagementApi(managementUrl, broker.factory());
        this.consumerCounter = new ConsumerCounter(broker);
        this.maxDepth = maxDepth;
    }

    /** The alerts of this moment. Throws an IOException if the API does not answer, and a Problem if it answers wrongly. */
    public Set<String> find() throws IOException, InterruptedException {
        Set<String> alerts = new TreeSet<>();
        for (JsonNode node : api.nodes()) {
            if (!node.path("running").asBoolean(false)) {
                alerts.add("node " + node.path("name").asString("") + " is down");
            }
        }
        for (JsonNode alarm : api.alarms()) {
            String resource = alarm.path("resource").asString("").replace("disk space", "disk");
            alerts.add("node " + alarm.path("node").asString("") + " has a " + resource + " alarm");
        }
        addQueueAlerts(alerts);
        return alerts;
    }

    private void addQueueAlerts(Set<String> alerts) throws IOException, InterruptedException {
        JsonNode queues = api.queues();
        Map<String, Long> depths = depthsOf(queues);
        if (depths.containsValue(UNKNOWN)) { // the metrics collector is off, or a queue is new
            depths = depthsOf(api.queueDepths());
        }
        Map<String, List<String>> backlogAlerts = new HashMap<>();
        for (JsonNode queue : queues) {
            String name = name(queue);
            for (String key : new QueueSettings(queue).lossyPolicyKeys()) {
                alerts.add("queue " + name + " can drop messages, because a policy sets its " + key);
            }
            if (isUnavailable(queue)) {
                alerts.add("queue " + name + " is unavailable");
                backlogAlerts.put(name, lastBacklogAlerts.getOrDefault(name, List.of())); // no news clears nothing
            } else if (depths.containsKey(name)) {
                backlogAlerts.put(name, backlogAlerts(queue, depths.get(name)));
            }
        }
        backlogAlerts.values().forEach(alerts::addAll);
        lastBacklogAlerts = backlogAlerts;
    }

    private List<String> backlogAlerts(JsonNode queue, long depth) {
        String subject = "queue " + name(queue);
        if (depth == UNKNOWN) {
            return List.of(subject + " does not report its depth");
        } else if (depth == 0) {
            return List.of();
        }
        OptionalLong consumers = consumersOf(queue);
        if (consumers.orElse(0) == 0 && new QueueSettings(queue).canBeADelayQueue()) {
            return List.of();
        }
        List<String> alerts = new ArrayList<>();
        if (depth > maxDepth) {
            alerts.add(subject + " has more than " + maxDepth + " messages waiting");
        }
        if (consumers.isEmpty()) {
            alerts.add(subject + " has messages, and its consumers cannot be counted");
        } else if (consumers.getAsLong() == 0) {
            alerts.add(subject + " has messages and no consumers");
        }
        return alerts;
    }

    private OptionalLong consumersOf(JsonNode queue) {
        if (queue.path("consumers").isNumber()) {
            return OptionalLong.of(queue.path("consumers").asLong());
        }
        // Only its owner may ask an exclusive queue, and a question would keep an unused queue from expiring.
        return new QueueSettings(queue).isTemporary() ? OptionalLong.empty() : consumerCounter.count(name(queue));
    }

    /** The depth of each queue that can have a backlog. */
    private static Map<String, Long> depthsOf(JsonNode queues) {
        Map<String, Long> depths = new HashMap<>();
        for (JsonNode queue : queues) {
            if (!isUnavailable(queue) && !new QueueSettings(queue).isStream()) {
                JsonNode depth = queue.path("messages_ready");
                depths.put(name(queue), depth.isNumber() ? depth.asLong() : UNKNOWN);
            }
        }
        return depths;
    }

    private static boolean isUnavailable(JsonNode queue) {
        return UNAVAILABLE.contains(queue.path("state").asString(""));
    }

    private static String name(JsonNode queue) {
        return queue.path("name").asString("");
    }

    @Override
    public void close() {
        consumerCounter.close();
    }
}
