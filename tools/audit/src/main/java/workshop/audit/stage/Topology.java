package workshop.audit.stage;

import com.rabbitmq.client.AMQP;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import workshop.lab.Topics;
import workshop.lab.journal.Event;
import workshop.lab.journal.Message;

/** Exchanges, queues and bindings, as clients have declared them or as the audit provides them. */
public final class Topology {
    public record Binding(
            String exchange, String destination, boolean toQueue, String key, Map<String, Object> arguments) {}

    private static final Map<String, String> BUILT_IN = Map.of(
            "amq.direct", "direct",
            "amq.fanout", "fanout",
            "amq.topic", "topic",
            "amq.headers", "headers",
            "amq.match", "headers");

    final Map<String, AMQP.Exchange.Declare> exchanges = new LinkedHashMap<>();
    final Map<String, Queue> queues = new LinkedHashMap<>();
    final Set<Binding> bindings = new LinkedHashSet<>();

    public Topology add(List<Event> events) {
        for (Event event : events) {
            if (event.method() instanceof AMQP.Exchange.Declare declare && !declare.getPassive()) {
                exchanges.put(declare.getExchange(), declare);
            } else if (event.method() instanceof AMQP.Queue.Declare declare && !declare.getPassive()) {
                add(Queue.of(event.queue(), declare));
            } else if (event.method() instanceof AMQP.Queue.Bind bind) {
                bind(bind.getExchange(), event.queue(), /* toQueue= */ true, bind.getRoutingKey(), bind.getArguments());
            } else if (event.method() instanceof AMQP.Exchange.Bind bind) {
                bind(
                        bind.getSource(),
                        bind.getDestination(),
                        /* toQueue= */ false,
                        bind.getRoutingKey(),
                        bind.getArguments());
            }
        }
        return this;
    }

    public Topology add(Topology other) {
        exchanges.putAll(other.exchanges);
        queues.putAll(other.queues);
        bindings.addAll(other.bindings);
        return this;
    }

    public void add(Queue queue) {
        queues.put(queue.name(), queue);
    }

    /** As a topic exchange, which can stand in for the other kinds. */
    public void addExchange(String name) {
        exchanges.put(
                name,
                new AMQP.Exchange.Declare.Builder()
                        .exchange(name)
                        .type("topic")
                        .durable()
                        .build());
    }

    public void addExchangeFrom(Topology other, String name) {
        Optional.ofNullable(other.exchanges.get(name)).ifPresent(declare -> exchanges.put(name, declare));
    }

    public void bind(
            String exchange, String destination, boolean toQueue, String key, @Nullable Map<String, Object> arguments) {
        bindings.add(new Binding(exchange, destination, toQueue, key, Objects.requireNonNullElse(arguments, Map.of())));
    }

    public List<Queue> queues() {
        return List.copyOf(queues.values());
    }

    public Optional<Queue> queue(String name) {
        return Optional.ofNullable(queues.get(name));
    }

    public List<Binding> bindings() {
        return List.copyOf(bindings);
    }

    public boolean hasExchange(String name) {
        return exchanges.containsKey(name) || BUILT_IN.containsKey(name);
    }

    /** Such as "topic". Empty for an exchange that is unknown, or that clients may not publish to. */
    public String typeOf(String exchange) {
        AMQP.Exchange.Declare declare = exchanges.get(exchange);
        if (declare == null) {
            return BUILT_IN.getOrDefault(exchange, "");
        }
        return declare.getInternal() ? "" : declare.getType();
    }

    /** Every queue that the message's exchange leads to, whatever the keys. */
    public List<Queue> queuesBehind(Message message) {
        if (message.exchange().isEmpty()) {
            return queue(message.routingKey()).stream().toList();
        }
        Set<String> reached = new LinkedHashSet<>(Set.of(message.exchange()));
        for (int before = 0; reached.size() > before; ) {
            before = reached.size();
            for (Binding binding : bindings) {
                if (!binding.toQueue() && reached.contains(binding.exchange())) {
                    reached.add(binding.destination());
                }
            }
            List.copyOf(reached).forEach(exchange -> alternateOf(exchange).ifPresent(reached::add));
        }
        return bindings.stream()
                .filter(binding -> binding.toQueue() && reached.contains(binding.exchange()))
                .flatMap(binding -> queue(binding.destination()).stream())
                .distinct()
                .toList();
    }

    /** The queues that an exchange is bound to for that key. Headers and further exchanges are not looked at. */
    public List<Queue> queuesFor(String exchange, String key) {
        if (exchange.isEmpty()) {
            return queue(key).stream().toList();
        }
        return bindings.stream()
                .filter(binding -> binding.toQueue() && binding.exchange().equals(exchange) && matches(binding, key))
                .flatMap(binding -> queue(binding.destination()).stream())
                .toList();
    }

    private boolean matches(Binding binding, String key) {
        return switch (typeOf(binding.exchange())) {
            case "direct" -> binding.key().equals(key);
            case "topic" -> Topics.match(binding.key(), key);
            default -> true;
        };
    }

    public boolean endsWithItsBindings(String exchange) {
        AMQP.Exchange.Declare declare = exchanges.get(exchange);
        return declare != null && declare.getAutoDelete();
    }

    public Optional<String> alternateOf(String exchange) {
        return Optional.ofNullable(exchanges.get(exchange))
                .map(AMQP.Exchange.Declare::getArguments)
                .map(arguments -> arguments.get("alternate-exchange"))
                .map(Object::toString);
    }

    /** Without the queues that end with a connection, and their bindings. */
    public Topology lasting() {
        Topology lasting = new Topology().add(this);
        lasting.queues.values().removeIf(Queue::isTemporary);
        lasting.bindings.removeIf(binding -> binding.toQueue() && !lasting.queues.containsKey(binding.destination()));
        return lasting;
    }
}
