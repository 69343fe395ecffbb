package workshop.lab.answer;

import static workshop.lab.Require.refuse;
import static workshop.lab.Require.require;
import static workshop.lab.journal.Kind.DELETE;
import static workshop.lab.journal.Kind.PURGE;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.http.client.domain.QueueInfo;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import workshop.lab.journal.Event;
import workshop.lab.journal.Kind;

/** What makes a queue, an exchange or a message last. The harm would take hours to show, so checks read the settings. */
public final class Lasting {
    private final String name;
    private final boolean durable;
    private final boolean exclusive;
    private final boolean autoDelete;
    private final Map<String, Object> arguments;

    private Lasting(
            String name, boolean durable, boolean exclusive, boolean autoDelete, Map<String, Object> arguments) {
        this.name = name;
        this.durable = durable;
        this.exclusive = exclusive;
        this.autoDelete = autoDelete;
        this.arguments = Objects.requireNonNullElse(arguments, Map.of());
    }

    /** A queue as an answer declared it. */
    public static Lasting queue(String name, AMQP.Queue.Declare queue) {
        return new Lasting(name, queue.getDurable(), queue.getExclusive(), queue.getAutoDelete(), queue.getArguments());
    }

    /** A queue as the broker has it. */
    public static Lasting queue(QueueInfo queue) {
        return new Lasting(
                queue.getName(), queue.isDurable(), queue.isExclusive(), queue.isAutoDelete(), queue.getArguments());
    }

    /** The whole rule, for every queue and exchange that these events declare. */
    public static void requireOfAll(List<Event> events) {
        for (Event event : events) {
            if (event.method() instanceof AMQP.Queue.Declare queue && !queue.getPassive()) {
                Lasting lasting = queue(event.queue(), queue);
                lasting.requireWaitsForItsConsumer();
                refuse(
                        lasting.hasDeliveryLimit() && !lasting.hasAPlaceToPark(events),
                        "%s has a delivery limit, and no queue takes the messages that it gives up on.%nA few crashes of a consumer then drop a message.",
                        event.queue());
            }
        }
        requireOfExchanges(events);
    }

    public static void requireOfExchanges(List<Event> events) {
        for (Event event : events) {
            if (event.method() instanceof AMQP.Exchange.Declare exchange && !exchange.getPassive()) {
                require(
                        exchange.getDurable(),
                        "The exchange %s is not durable. After a restart of the broker, no message would pass it.%n"
                                + "Make it durable.",
                        exchange.getExchange());
                refuse(
                        exchange.getAutoDelete(),
                        "The exchange %s is auto-delete, so it goes when its last binding is removed.%n"
                                + "Later messages then reach no queue. Declare it with autoDelete false.",
                        exchange.getExchange());
            }
        }
    }

    /** To unbind a pattern that is wrong does no harm. To unbind one and bind it again leaves a gap. */
    public static void requireNothingRemoved(List<Event> events) {
        List<String> bound =
                events.stream().filter(Kind.BIND).map(Lasting::binding).toList();
        for (Event event : events) {
            refuse(
                    DELETE.or(PURGE).test(event) || (Kind.UNBIND.test(event) && bound.contains(binding(event))),
                    "Here %s.%nThat loses the messages that wait, or that come at that moment. Remove nothing.",
                    event);
        }
    }

    private static String binding(Event event) {
        if (event.method() instanceof AMQP.Queue.Bind bind) {
            return List.of(event.queue(), bind.getExchange(), bind.getRoutingKey())
                    .toString();
        }
        return event.method() instanceof AMQP.Queue.Unbind unbind
                ? List.of(event.queue(), unbind.getExchange(), unbind.getRoutingKey())
                        .toString()
                : "between two exchanges";
    }

    public static void requireOfMessage(String name, AMQP.BasicProperties properties) {
        require(
                Objects.equals(properties.getDeliveryMode(), 2),
                "%s is not persistent, so a restart of the broker would lose it.",
                name);
        requireNoExpiration(name, properties);
    }

    public static void requireNoExpiration(String name, AMQP.BasicProperties properties) {
        refuse(
                properties.getExpiration() != null,
                "%s has an expiration, so the broker drops it if nobody reads it in time.",
                name);
    }

    /** A message stays in the queue until a consumer has dealt with it. */
    public void requireWaitsForItsConsumer() {
        requireKeepsItsMessages();
        refuse(has("x-message-ttl"), "%s has x-message-ttl, so a message that waits too long leaves it.", name);
        refuse(
                hasDeliveryLimit() && !has("x-dead-letter-exchange"),
                "%s has a delivery limit of %s and no dead-letter exchange.%nEach crash of a consumer and each look at a"
                        + " message counts, and then it is gone. Turn the limit off, or give the queue a place to park.",
                name,
                arguments.get("x-delivery-limit"));
    }

    /** The part of that rule that holds for a delay queue too. */
    public void requireKeepsItsMessages() {
        refuse(exclusive, "%s is exclusive, so it goes with the connection that declared it.", name);
        refuse(autoDelete, "%s is auto-delete, so it goes, with its messages, when its last consumer does.", name);
        require(durable, "%s is not durable, so a restart of the broker deletes it. It must be durable.", name);
        refuse(has("x-expires"), "%s has x-expires, which deletes the queue with its messages.", name);
        refuse(is("x-queue-type", "stream"), "%s is a stream, which a consumer cannot empty. Use a queue.", name);
        boolean refusesWhenFull = is("x-overflow", "reject-publish")
                || (is("x-overflow", "reject-publish-dlx") && !is("x-queue-type", "quorum"));
        refuse(
                hasLengthLimit() && !refusesWhenFull,
                "%s has a length limit, and pushes out its oldest message when it is full.%n"
                        + "It refuses new ones instead only if x-overflow is reject-publish.",
                name);
        refuse(
                arguments.get("x-quorum-initial-group-size") instanceof Number size
                        && size.intValue() < 3
                        && is("x-queue-type", "quorum"),
                "%s has fewer than 3 replicas, so it stops or is lost when one node of a cluster fails.%n"
                        + "Leave x-quorum-initial-group-size out.",
                name);
    }

    /** Whether these events declare a queue that its dead-letter exchange leads to. */
    public boolean hasAPlaceToPark(List<Event> events) {
        String exchange = String.valueOf(arguments.get("x-dead-letter-exchange"));
        boolean needsTheKey = has("x-dead-letter-routing-key")
                && events.stream()
                        .anyMatch(event -> event.method() instanceof AMQP.Exchange.Declare declared
                                && declared.getExchange().equals(exchange)
                                && declared.getType().equals("direct"));
        return has("x-dead-letter-exchange")
                && events.stream()
                        .anyMatch(event -> exchange.isEmpty()
                                ? Kind.DECLARE_QUEUE.test(event) && is("x-dead-letter-routing-key", event.queue())
                                : isBindingFrom(exchange, event) && !(needsTheKey && hasAnotherKey(event)));
    }

    private boolean hasAnotherKey(Event binding) {
        return binding.method() instanceof AMQP.Queue.Bind bind
                && !is("x-dead-letter-routing-key", bind.getRoutingKey());
    }

    public void requireSafeDeadLetters() {
        require(
                has("x-dead-letter-exchange"),
                "%s has no dead-letter exchange, so it drops the messages that it gives up on.",
                name);
        require(
                is("x-queue-type", "quorum")
                        && is("x-dead-letter-strategy", "at-least-once")
                        && is("x-overflow", "reject-publish"),
                "%s can lose a dead letter on its way.%n"
                        + "At-least-once dead-lettering needs a quorum queue, x-dead-letter-strategy and x-overflow.",
                name);
    }

    /** A quorum queue must park what it gives up on, or never give up. Its default delivery limit counts too. */
    public void requireSurvivesManyLooks() {
        Object limit = arguments.get("x-delivery-limit");
        require(
                !is("x-queue-type", "quorum")
                        || has("x-dead-letter-exchange")
                        || (limit != null && !hasDeliveryLimit()),
                "%s has %s and no dead-letter exchange.%nEach failed delivery and each look at a message counts, and then it is gone. Turn the limit off.",
                name,
                limit == null ? "the default delivery limit of 20" : "a delivery limit of " + limit);
    }

    /** Whether the event binds a queue, or another exchange, to this exchange. */
    public static boolean isBindingFrom(String exchange, Event event) {
        return (event.method() instanceof AMQP.Queue.Bind toQueue
                        && toQueue.getExchange().equals(exchange))
                || (event.method() instanceof AMQP.Exchange.Bind toExchange
                        && toExchange.getSource().equals(exchange));
    }

    private boolean hasDeliveryLimit() {
        return arguments.get("x-delivery-limit") instanceof Number limit && limit.longValue() >= 0;
    }

    public boolean hasLengthLimit() {
        return has("x-max-length") || has("x-max-length-bytes");
    }

    private boolean has(String argument) {
        return arguments.containsKey(argument);
    }

    private boolean is(String argument, String value) {
        return String.valueOf(arguments.get(argument)).equals(value);
    }
}
