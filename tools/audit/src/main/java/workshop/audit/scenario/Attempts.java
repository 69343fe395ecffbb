package workshop.audit.scenario;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toCollection;
import static workshop.lab.journal.Kind.ACK;
import static workshop.lab.journal.Kind.DELIVER;
import static workshop.lab.journal.Kind.PUBLISH;
import static workshop.lab.journal.Kind.REJECT;

import com.rabbitmq.client.AMQP;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import workshop.audit.learn.Profile;
import workshop.audit.stage.Log;
import workshop.audit.stage.Messages;
import workshop.audit.stage.Queue;
import workshop.audit.stage.Run;
import workshop.lab.journal.Event;
import workshop.lab.journal.Message;

/**
 * Follows a message that a consumer cannot use: back to its queue, through a delay queue, or as a copy that it publishes.
 * Each of the consumer's queues has got one such message.
 *
 * @param first its first delivery
 */
record Attempts(Profile profile, Run run, Event first) {
    /** Whether the event concerns the message, or a copy that has its id anywhere. */
    boolean concerns(Event event) {
        return event.message() != null && Messages.mentions(Messages.of(event), Messages.of(first));
    }

    /** The most by any one queue, without the redeliveries that the queue's own limit will end. */
    long unlimited() {
        Set<String> limited = limitedQueues();
        return byQueue().stream()
                .mapToLong(deliveries -> deliveries.stream()
                        .filter(delivery -> !delivery.isRedelivery() || !limited.contains(delivery.queue()))
                        .count())
                .max()
                .orElse(0);
    }

    boolean areSeveral() {
        return byQueue().stream().anyMatch(deliveries -> deliveries.size() > 1);
    }

    boolean haveEnded() {
        Set<String> limited = limitedQueues();
        Predicate<Event> ends = Messages.SETTLES.or(answer -> limited.contains(answer.queue()));
        return lastAnswers().allMatch(answer -> answer.filter(ends).isPresent()) && !comesBack();
    }

    /** If the attempts have ended all the same, then a delivery limit has counted the nacks. */
    boolean endWithANack() {
        return lastAnswers()
                .flatMap(Optional::stream)
                .anyMatch(answer -> answer.isRequeue() && answer.method() instanceof AMQP.Basic.Nack);
    }

    /** Whether it is on its way to another attempt. */
    boolean comesBack() {
        Event delivery = last(deliveries());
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

    /** To each queue's last delivery. */
    private Stream<Optional<Event>> lastAnswers() {
        return byQueue().stream().map(deliveries -> answerTo(last(deliveries)));
    }

    private static Event last(List<Event> events) {
        return events.get(events.size() - 1);
    }

    private List<Event> deliveries() {
        return run.log().all(DELIVER.and(this::concerns));
    }

    private Collection<List<Event>> byQueue() {
        return deliveries().stream().collect(groupingBy(Event::queue)).values();
    }

    private Set<String> limitedQueues() {
        Set<String> limited = profile.consumed().stream()
                .filter(Queue::limitsDeliveries)
                .map(Queue::name)
                .collect(toCollection(HashSet::new));
        run.log()
                .all(REJECT.and(Event::isUncountedRequeue).and(this::concerns))
                .forEach(nack -> limited.remove(nack.queue()));
        return limited;
    }
}
