package workshop.view.scene;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.rabbitmq.http.client.domain.BindingInfo;
import com.rabbitmq.http.client.domain.DestinationType;
import com.rabbitmq.http.client.domain.ExchangeInfo;
import com.rabbitmq.http.client.domain.QueueInfo;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Brings the picture into line with a {@link Survey}, where that is newer than what the wire has shown. */
final class Surveying {
    /** A depth from the management API is up to this old. A quorum queue reports every five seconds. */
    private static final Map<String, Long> SECONDS_BEHIND = Map.of("classic", 3L, "quorum", 8L, "stream", 8L);

    private final Topology topology;
    private final Picture picture;

    Surveying(Topology topology, Picture picture) {
        this.topology = topology;
        this.picture = picture;
    }

    /** @param leaveAlone says which ids and bindings the wire knows better */
    void adoptTopology(Survey survey, Predicate<Object> leaveAlone, boolean cluster) {
        Set<Object> found = new HashSet<>();
        for (ExchangeInfo info : survey.exchanges()) {
            Settings settings = Settings.of(info.getArguments(), null);
            Exchange exchange = new Exchange(info.getVhost(), info.getName(), info.getType(), settings);
            found.add(exchange.id());
            if (!info.getName().isEmpty() && !info.getName().startsWith("amq.") && !leaveAlone.test(exchange.id())) {
                topology.add(exchange);
            }
        }
        for (QueueInfo info : survey.queues()) {
            String id = Box.id("queue", info.getVhost(), info.getName());
            found.add(id);
            if (!leaveAlone.test(id)) {
                adopt(info, cluster);
            }
        }
        for (BindingInfo info : survey.bindings()) {
            String kind = info.getDestinationType() == DestinationType.QUEUE ? "queue" : "exchange";
            String to = Box.id(kind, info.getVhost(), info.getDestination());
            String from = Box.id("exchange", info.getVhost(), info.getSource());
            Binding binding = Binding.of(from, to, info.getRoutingKey(), info.getArguments());
            found.add(binding);
            if (!info.getSource().isEmpty() && !leaveAlone.test(binding)) {
                topology.exchange(info.getVhost(), info.getSource()); // draws it, if it is built in
                topology.bind(binding);
            }
        }
        removeWhere(leaveAlone.negate().and(thing -> !found.contains(thing)));
    }

    /** Says what it had to correct, if anything. A queue that was busy of late is left alone. */
    List<String> adoptDepths(Survey survey, long nanos) {
        return survey.queues().stream()
                .flatMap(info -> {
                    Queue queue = topology.queue(info.getVhost(), info.getName());
                    long ready = info.getMessagesReady();
                    if (queue == null || ready < 0 || ready == queue.ready() || !isAtRest(queue, nanos)) {
                        return Stream.empty();
                    }
                    queue.correctReady(ready);
                    picture.changed(queue);
                    return Stream.of(ready + " ready in " + queue.name);
                })
                .toList();
    }

    private static boolean isAtRest(Queue queue, long nanos) {
        return queue.lastMove == 0
                || nanos - queue.lastMove > SECONDS.toNanos(SECONDS_BEHIND.getOrDefault(queue.type(), 8L));
    }

    private void adopt(QueueInfo info, boolean cluster) {
        Map<String, Object> arguments = new HashMap<>(info.getArguments());
        arguments.put("x-queue-type", info.getType());
        Settings settings = Settings.of(arguments, info.getEffectivePolicyDefinition());
        Queue queue = topology.existingQueue(info.getVhost(), info.getName());
        String node = Objects.requireNonNullElse(info.getLeaderNode(), String.valueOf(info.getNode()));
        queue.autoDelete = info.isAutoDelete();
        if (!settings.equals(queue.settings) || !node.equals(queue.node)) {
            queue.node = node;
            queue.inCluster = cluster;
            topology.configure(queue, settings);
        }
    }

    private void removeWhere(Predicate<Object> isGone) {
        topology.bindings().stream().filter(isGone).forEach(topology::unbind);
        Stream.concat(
                        topology.exchanges().stream().filter(exchange -> !Topology.isBuiltIn(exchange.name)),
                        topology.queues().stream().filter(queue -> !queue.isReplyTo()))
                .map(Box.Source::id)
                .filter(isGone)
                .toList()
                .forEach(topology::remove);
    }
}
