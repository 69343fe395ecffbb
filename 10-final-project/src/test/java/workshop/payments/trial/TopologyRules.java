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
        } else if ((event.kind() == Kind.CONSUME || event.kind() == Kind.GET)
                && event.queue().equals(Desk.ORDERS)
                && !missing.isEmpty()) {
            referee.fail("The service asks for orders before it has declared "
                    + String.join(" and ", missing.stream().sorted().toList()) + ".");
        }
    }

    private void judge(AMQP.Queue.Declare queue) {
        String name = queue.getQueue();
        if (name.equals(Desk.ORDERS) || name.equals(Desk.PARKED)) {
            missing.remove(name);
            if (!queue.getDurable() || queue.getExclusive() || queue.getAutoDelete()) {
                referee.fail(name + " must outlive the service: durable, not exclusive and not auto-delete.");
            }
        }
        Map<String, Object> arguments = Objects.requireNonNullElse(queue.getArguments(), Map.of());
        boolean replicated = String.valueOf(arguments.get("x-queue-type")).matches("quorum|stream")
                && !(arguments.get("x-quorum-initial-group-size") instanceof Number size && size.intValue() < 3);
        if (cluster && !replicated && !queue.getExclusive()) {
            referee.fail(name + " has no copy on each node, so its orders are out of reach when their node dies.");
        }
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
