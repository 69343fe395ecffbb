package workshop.payments.trial;

import com.rabbitmq.client.AMQP;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import workshop.lab.journal.Event;
import workshop.lab.journal.Kind;
import workshop.payments.shop.Desk;

/** What must hold for the service's declarations. The journal calls it from one thread at a time. */
final class TopologyRules {
    private static final List<String> QUEUES = List.of(Desk.ORDERS, Desk.PARKED);
    private static final int DEFAULT_DELIVERY_LIMIT = 20;

    private final Referee referee;
    private final boolean cluster;
    private final Set<String> missing = new HashSet<>(List.of(Desk.ORDERS, Desk.PARKED, Desk.RECEIPTS));

    TopologyRules(Referee referee, boolean cluster) {
        this.referee = referee;
        this.cluster = cluster;
    }

    void judge(Event event) {
        if (event.method() instanceof AMQP.Queue.Declare queue && !queue.getPassive()) {
            judge(queue);
        } else if (event.method() instanceof AMQP.Exchange.Declare exchange && !exchange.getPassive()) {
            judge(exchange);
        } else if (referee.stage >= 2 && Kind.PURGE.or(Kind.DELETE).test(event) && QUEUES.contains(event.queue())) {
            referee.fail(
                    "The service empties or deletes " + event.queue() + ", which loses the orders that wait there.");
        } else if ((event.kind() == Kind.CONSUME || event.kind() == Kind.GET)
                && event.queue().equals(Desk.ORDERS)
                && !missing.isEmpty()) {
            referee.fail("The service asks for orders before it has declared "
                    + String.join(" and ", missing.stream().sorted().toList()) + ".");
        }
    }

    private void judge(AMQP.Queue.Declare queue) {
        String name = queue.getQueue();
        Map<String, Object> arguments = Objects.requireNonNullElse(queue.getArguments(), Map.of());
        if (QUEUES.contains(name)) {
            missing.remove(name);
            if (!queue.getDurable() || queue.getExclusive() || queue.getAutoDelete()) {
                referee.fail(name + " must outlive the service: durable, not exclusive and not auto-delete.");
            }
            for (String argument : arguments.keySet()) {
                if (referee.stage >= 2 && dropsMessages(argument, arguments)) {
                    referee.fail(name + " has " + argument + " " + arguments.get(argument)
                            + ", by which RabbitMQ drops orders that wait there.");
                }
            }
        }
        boolean replicated = String.valueOf(arguments.get("x-queue-type")).matches("quorum|stream")
                && !(arguments.get("x-quorum-initial-group-size") instanceof Number size && size.intValue() < 3);
        if (cluster && !replicated && !queue.getExclusive()) {
            referee.fail(name + " has no copy on each node, so its orders are out of reach when their node dies.");
        }
        boolean atLeastOnce =
                String.valueOf(arguments.get("x-dead-letter-strategy")).equals("at-least-once")
                        && String.valueOf(arguments.get("x-overflow")).equals("reject-publish");
        if (cluster && arguments.containsKey("x-message-ttl") && !queue.getExclusive() && !atLeastOnce) {
            referee.fail(name + " passes an expired order on at most once, so the order is lost if its target has no"
                    + " leader just then. Lesson 06 shows at-least-once dead-lettering.");
        }
    }

    /** The harm would take hours to show, so it is read from the settings. */
    private static boolean dropsMessages(String argument, Map<String, Object> arguments) {
        boolean noWayOut = !arguments.containsKey("x-dead-letter-exchange");
        return switch (argument) {
            case "x-expires" -> true;
            case "x-message-ttl" -> noWayOut;
            case "x-max-length", "x-max-length-bytes" ->
                noWayOut && !String.valueOf(arguments.get("x-overflow")).startsWith("reject-publish");
            case "x-delivery-limit" ->
                noWayOut
                        && arguments.get(argument) instanceof Number limit
                        && limit.longValue() >= 0
                        && limit.longValue() < DEFAULT_DELIVERY_LIMIT;
            default -> false;
        };
    }

    private void judge(AMQP.Exchange.Declare exchange) {
        if (exchange.getExchange().equals(Desk.RECEIPTS)) {
            missing.remove(Desk.RECEIPTS);
            boolean plain =
                    exchange.getArguments() == null || exchange.getArguments().isEmpty();
            if (!exchange.getType().equals("fanout") || !exchange.getDurable() || exchange.getAutoDelete() || !plain) {
                referee.fail(Desk.RECEIPTS + " must be a durable fanout exchange, not auto-delete, with no arguments.");
            }
        }
    }
}
