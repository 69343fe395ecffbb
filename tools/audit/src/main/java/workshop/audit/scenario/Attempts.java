package workshop.audit.scenario;

import static workshop.lab.journal.Kind.ACK;
import static workshop.lab.journal.Kind.DELIVER;
import static workshop.lab.journal.Kind.PUBLISH;
import static workshop.lab.journal.Kind.REJECT;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import workshop.audit.learn.Profile;
import workshop.audit.stage.Log;
import workshop.audit.stage.Messages;
import workshop.audit.stage.Queue;
import workshop.audit.stage.Run;
import workshop.lab.journal.Event;
import workshop.lab.journal.Message;

/**
 * Follows a message that a consumer cannot use: back to its queue, through a delay queue, or as a copy that it publishes.
 *
 * @param first its first delivery
 */
record Attempts(Profile profile, Run run, Event first) {
    /** Whether the event concerns the message, or a copy that has its id anywhere. */
    boolean concerns(Event event) {
        return event.message() != null && Messages.mentions(Messages.of(event), Messages.of(first));
    }

    /** Without the redeliveries that the queue's own limit will end. */
    int unlimited() {
        boolean limited = isLimited();
        return run.log()
                .count(DELIVER.and(Messages.on(first.queue()))
                        .and(this::concerns)
                        .and(delivery -> !limited || !delivery.isRedelivery()));
    }

    boolean areSeveral() {
        return deliveries().size() > 1;
    }

    boolean haveEnded() {
        Event last = last();
        return answerTo(last)
                        .filter(answer -> Messages.SETTLES.test(answer) || isLimited())
                        .isPresent()
                && !comesBackAfter(last);
    }

    /** Whether it is on its way to another attempt. */
    boolean comesBack() {
        return comesBackAfter(last());
    }

    private boolean comesBackAfter(Event delivery) {
        Predicate<Event> copy = PUBLISH.and(Log.after(delivery)).and(this::concerns);
        return isDeadLetteredBack(delivery)
                || run.log().all(copy).stream().map(Messages::of).anyMatch(this::isPublishedBack);
    }

    private boolean isPublishedBack(Message copy) {
        return leadsBack(copy.exchange(), copy.routingKey(), copy.properties().getExpiration() != null);
    }

    private boolean isDeadLetteredBack(Event delivery) {
        Optional<Queue> queue = run.topology().queue(delivery.queue()).filter(Queue::deadLetters);
        if (queue.isEmpty()
                || answerTo(delivery).filter(REJECT.and(Messages.SETTLES)).isEmpty()) {
            return false;
        }
        Map<String, Object> arguments = queue.get().arguments();
        Object key = arguments.getOrDefault(
                "x-dead-letter-routing-key", Messages.of(delivery).routingKey());
        return leadsBack(String.valueOf(arguments.get("x-dead-letter-exchange")), key.toString(), /* expires= */ false);
    }

    /** To the queue that it came from, or to one that passes it on after a delay. */
    private boolean leadsBack(String exchange, String key, boolean expires) {
        return run.topology().queuesFor(exchange, key).stream()
                .anyMatch(queue -> queue.name().equals(first.queue())
                        || (queue.deadLetters() && (expires || queue.arguments().containsKey("x-message-ttl"))));
    }

    private Optional<Event> answerTo(Event delivery) {
        return run.log().first(ACK.or(REJECT).and(answer -> delivery.equals(answer.answers())));
    }

    private Event last() {
        List<Event> deliveries = deliveries();
        return deliveries.get(deliveries.size() - 1);
    }

    private List<Event> deliveries() {
        return run.log().all(DELIVER.and(this::concerns));
    }

    private boolean isLimited() {
        return profile.consumed().stream().allMatch(Queue::limitsDeliveries)
                && !run.log().has(REJECT.and(Event::isUncountedRequeue).and(this::concerns));
    }
}
