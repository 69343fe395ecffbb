package workshop.payments.trial;

import com.rabbitmq.client.AMQP;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import workshop.lab.journal.Event;
import workshop.lab.journal.Message;
import workshop.payments.shop.Desk;
import workshop.payments.shop.Luck;

/**
 * What must hold between the service and RabbitMQ. A kill can come at any moment, but only one moment can lose an order:
 * when it is acked, and RabbitMQ has confirmed nothing in its place. The order of events shows that for each order.
 */
final class WireRules {
    private static final int MOST_DELIVERIES = 12;

    private final Referee referee;
    private final Set<String> deadLettering = new HashSet<>();
    private final Set<Fate> outcomeConfirmed = new HashSet<>();
    private final Set<Fate> unroutable = new HashSet<>();
    private final Set<Fate> withoutTwin = new HashSet<>();
    private final Map<Fate, Long> lastConfirm = new HashMap<>();
    private final Map<Fate, String> lastRefusal = new HashMap<>();

    /** A message that names no order could stand for any. */
    private long lastConfirmOfUnknown;

    /** In a transaction, an ack counts only together with the publishes. */
    private boolean transactions;

    WireRules(Referee referee) {
        this.referee = referee;
    }

    /** No queue will take the next message for that order. Without {@code mandatory}, the wire does not show that. */
    synchronized void expectUnroutable(Fate fate) {
        unroutable.add(fate);
    }

    /** The first message for that order never reaches RabbitMQ, so a second delivery is the same order and no copy. */
    synchronized void expectNoTwin(Fate fate) {
        withoutTwin.add(fate);
    }

    synchronized void judge(Event event) {
        if (event.isSwallowed()) {
            return;
        }
        Message message = event.message();
        Fate fate = message == null ? null : referee.behind(message).orElse(null);
        switch (event.kind()) {
            case TRANSACTION_MODE -> transactions = true;
            case DECLARE_QUEUE -> declared((AMQP.Queue.Declare) event.method());
            case CONFIRM -> lastConfirmOfUnknown = fate == null ? event.number() : lastConfirmOfUnknown;
            default -> {}
        }
        if (fate != null) {
            judge(event, message, fate);
        }
    }

    private void judge(Event event, Message message, Fate fate) {
        switch (event.kind()) {
            case DELIVER -> delivered(fate);
            case PUBLISH -> published(message, fate);
            case RETURN -> unroutable.add(fate);
            case NACK -> lastRefusal.put(fate, "RabbitMQ had refused what the service published for it, with a nack.");
            case CONFIRM -> confirmed(event, message, fate);
            case ACK -> acked(event, fate);
            case REJECT -> rejected(event, fate);
            default -> {}
        }
    }

    private void declared(AMQP.Queue.Declare queue) {
        if (queue.getArguments() != null && queue.getArguments().containsKey("x-dead-letter-exchange")) {
            deadLettering.add(queue.getQueue());
        }
    }

    private void delivered(Fate fate) {
        Luck luck = fate.order.luck();
        if (fate.deliveries.incrementAndGet() > MOST_DELIVERIES
                && (luck == Luck.INVALID || luck.isDeclined())
                && !referee.stormy) {
            referee.fail(fate, fate.order + " can never work, and comes back again and again. Park it.");
        }
    }

    private void published(Message message, Fate fate) {
        if (referee.stage >= 2 && !Objects.equals(message.properties().getDeliveryMode(), 2)) {
            referee.fail(fate, "A message for " + fate.order + " is not persistent, so a classic queue can lose it.");
        } else if (referee.stage >= 2
                && isOutcome(message)
                && message.properties().getExpiration() != null) {
            referee.fail(
                    fate, "A message for " + fate.order + " has an expiration, so it is lost if the shop is slow.");
        }
    }

    private void confirmed(Event event, Message message, Fate fate) {
        if (unroutable.remove(fate)) {
            lastRefusal.put(
                    fate,
                    "No queue took what the service published for it. A confirm comes even then; a return tells.");
        } else {
            lastConfirm.put(fate, event.number());
            withoutTwin.remove(fate);
            if (isOutcome(message)) {
                outcomeConfirmed.add(fate);
            }
        }
    }

    private static boolean isOutcome(Message message) {
        return message.exchange().equals(Desk.RECEIPTS) || message.routingKey().equals(Desk.PARKED);
    }

    private void acked(Event ack, Fate fate) {
        if (referee.stage >= 2 && isLastCopy(ack, fate)) {
            String why = ack.isInferred()
                    ? "With autoAck, RabbitMQ forgets an order as it sends it."
                    : lastRefusal.getOrDefault(fate, "Ack only after the confirm.");
            referee.fail(
                    fate,
                    fate.order + " was acked before RabbitMQ had taken its receipt or a copy of it, so a kill at that"
                            + " moment loses it. " + why);
        }
        fate.settled.incrementAndGet();
    }

    private void rejected(Event reject, Fate fate) {
        if (!reject.isRequeue()) {
            if (!deadLettering.contains(reject.queue()) && isLastCopy(reject, fate)) {
                referee.fail(
                        fate, fate.order + " is lost: it was rejected, and its queue has no dead-letter exchange.");
            }
            fate.settled.incrementAndGet();
        }
    }

    /** Whether RabbitMQ surely has nothing of the order but the delivery that this event settles. */
    private boolean isLastCopy(Event settling, Fate fate) {
        long confirmed = Math.max(lastConfirm.getOrDefault(fate, 0L), lastConfirmOfUnknown);
        boolean replaced = confirmed > settling.answers().number() || outcomeConfirmed.contains(fate);
        boolean mayBeCopied = referee.stormy && fate.deliveries.get() > 1 && !withoutTwin.contains(fate);
        boolean mayHaveATwin = fate.timesPlaced.get() > 1 || mayBeCopied;
        return !replaced && !mayHaveATwin && !transactions;
    }
}
