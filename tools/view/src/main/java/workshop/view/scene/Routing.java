package workshop.view.scene;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/** Works out which queues one message gets to, as RabbitMQ does, and tells the step the way and the reasons. */
final class Routing {
    private final Topology topology;
    private final Copy copy;
    private final Draft step;
    private final List<String> keys = new ArrayList<>();
    private final Set<Exchange> visited = new HashSet<>();
    private final Set<Queue> reached = new LinkedHashSet<>();
    private final Map<String, Step.Reason> reasons = new LinkedHashMap<>();

    private Routing(Topology topology, Copy copy, Draft step) {
        this.topology = topology;
        this.copy = copy;
        this.step = step;
        keys.add(copy.routingKey());
        for (String header : List.of("CC", "BCC")) {
            if (copy.headers().get(header) instanceof List<?> furtherKeys) {
                furtherKeys.forEach(key -> keys.add(String.valueOf(key)));
            }
        }
    }

    static Set<Queue> from(Exchange exchange, Topology topology, Copy copy, Draft step) {
        Routing routing = new Routing(topology, copy, step);
        routing.through(exchange, step.nextStage());
        step.reasons.addAll(routing.reasons.values());
        return routing.reached;
    }

    private void through(Exchange exchange, int stage) {
        if (!visited.add(exchange)) {
            return;
        }
        boolean matched = exchange.name.isEmpty() ? byQueueName(exchange, stage) : byBindings(exchange, stage);
        String alternateName = exchange.settings.text("alternate-exchange");
        Exchange alternate = matched || alternateName == null ? null : topology.exchange(exchange.vhost, alternateName);
        if (alternate != null) {
            move(exchange, alternate.id(), stage);
            step.outcome(() -> "No binding matches, so it goes to the alternate exchange " + alternate.name + ".");
            through(alternate, stage + 1);
        }
    }

    private boolean byQueueName(Exchange exchange, int stage) {
        for (String key : keys) {
            Queue queue = topology.queue(exchange.vhost, key);
            boolean callerHasLeft = queue != null && queue.isReplyTo() && queue.consumers == 0;
            if (callerHasLeft) {
                explain(Box.id("queue", exchange.vhost, Topology.REPLY_TO), false, () -> "its caller has left");
            } else if (queue != null && reached.add(queue)) {
                move(exchange, queue.id(), stage);
                explain(queue.id(), true, () -> "the default exchange takes the key as a queue's name");
            }
        }
        return !reached.isEmpty();
    }

    private boolean byBindings(Exchange exchange, int stage) {
        boolean matched = false;
        for (Binding binding : exchange.bindings) {
            String matchingKey = null;
            for (String key : keys) {
                matchingKey = binding.matches(exchange.type, key, copy.headers()) ? key : matchingKey;
            }
            boolean matches = matchingKey != null;
            String key = matchingKey == null ? copy.routingKey() : matchingKey;
            Supplier<String> why = () -> "at " + exchange.name + ", " + binding.explain(exchange.type, key, matches);
            explain(binding.to(), matches, why);
            if (matches) {
                matched = true;
                follow(exchange, binding, stage);
            }
        }
        return matched;
    }

    private void follow(Exchange exchange, Binding binding, int stage) {
        Queue queue = topology.queue(binding.to());
        Exchange next = topology.exchange(binding.to());
        if (queue != null && reached.add(queue)) {
            move(exchange, queue.id(), stage);
        } else if (next != null && !visited.contains(next)) {
            move(exchange, next.id(), stage);
            through(next, stage + 1);
        }
    }

    private void move(Exchange from, String to, int stage) {
        step.arrows.add(new Step.Arrow(from.id(), to, "routed", stage, /* lost= */ false));
    }

    /** One match is the whole reason. With none, each binding that failed is part of it. */
    private void explain(String destination, boolean matches, Supplier<String> why) {
        if (!step.detailed) {
            return;
        }
        Step.Reason earlier = reasons.get(destination);
        if (earlier == null || !earlier.reached()) {
            String before = earlier == null || matches ? "" : earlier.why() + "; ";
            reasons.put(destination, new Step.Reason(destination, matches, before + why.get()));
        }
    }
}
