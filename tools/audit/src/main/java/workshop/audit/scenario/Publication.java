package workshop.audit.scenario;

import static workshop.lab.journal.Kind.CONFIRM;
import static workshop.lab.journal.Kind.CONFIRM_MODE;
import static workshop.lab.journal.Kind.DELETE;
import static workshop.lab.journal.Kind.DELIVER;
import static workshop.lab.journal.Kind.PUBLISH;
import static workshop.lab.journal.Kind.PURGE;
import static workshop.lab.journal.Kind.RETURN;
import static workshop.lab.journal.Kind.TRANSACTION_MODE;

import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import workshop.audit.learn.Profile;
import workshop.audit.stage.Log;
import workshop.audit.stage.Messages;
import workshop.audit.stage.Queue;
import workshop.audit.stage.Run;
import workshop.lab.journal.Event;
import workshop.lab.journal.Message;

/** One publish, and whether its message got to a queue. Messages that look alike are told apart by counting them. */
record Publication(Profile profile, Run run, Event publish) {
    Message message() {
        return Messages.of(publish);
    }

    /** Whether RabbitMQ was asked to answer it, by a confirm or a commit. */
    boolean asksForAnswer() {
        return run.log().has(CONFIRM_MODE.or(TRANSACTION_MODE).and(Messages.onChannelOf(publish)));
    }

    /** Whether it is a question to another program, which the sender may have a timeout for. */
    boolean isRequest() {
        return message().properties().getReplyTo() != null
                && !profile.isRelay()
                && run.log().has(Messages.ASKS);
    }

    /** Whether later messages could be mistaken for it. */
    boolean hasEndlessTwins() {
        return !isCounted() && profile.log().count(PUBLISH.and(alike())) > 1;
    }

    List<Queue> queues() {
        return run.topology().queuesBehind(message());
    }

    /** By the wire: RabbitMQ has taken enough like it, or as many in all as with no fault. */
    boolean wasSentAgain() {
        return taken(alike()) >= needed() || (isCounted() && taken(event -> true) >= profile.publishes());
    }

    /** By the broker: enough like it wait in one queue, or were delivered from it. */
    boolean isInAQueue() {
        return copiesFound() >= needed();
    }

    /** Whether a message that has arrived is sure to be found. */
    boolean canBeFound() {
        return message().properties().getExpiration() == null
                && !run.log().has(DELETE.or(PURGE))
                && !queues().isEmpty()
                && queues().stream().allMatch(queue -> queue.holdsWork() && !queue.dropsByItself());
    }

    long copiesFound() {
        return queues().stream().mapToLong(this::copiesIn).max().orElse(0);
    }

    /** How many like it were published before. */
    int earlier() {
        return run.log().count(PUBLISH.and(alike()).and(this::isEarlier));
    }

    boolean isEarlier(Event other) {
        return other.number() < publish.number();
    }

    /** How many of the matching messages RabbitMQ has taken, as far as the wire shows. */
    int taken(Predicate<Event> which) {
        Log log = run.log();
        int accepted = asksForAnswer() ? log.all(CONFIRM.and(which)).size() : log.count(PUBLISH.and(which));
        return accepted - log.all(RETURN.and(which)).size();
    }

    private long copiesIn(Queue queue) {
        Predicate<Event> delivered =
                DELIVER.and(Messages.on(queue.name())).and(alike()).and(event -> !event.isRedelivery());
        return Stream.of(run.log(), run.companionLog())
                        .mapToLong(log -> log.all(delivered).size())
                        .sum()
                + run.broker().waitingIn(queue).stream()
                        .filter(waiting -> Messages.areAlike(waiting, message()))
                        .count();
    }

    private int needed() {
        return Math.max(earlier() + 1, isCounted() ? profile.log().count(PUBLISH.and(alike())) : 0);
    }

    /** Whether each run publishes the same number of messages. */
    private boolean isCounted() {
        return profile.ends() || profile.isRelay();
    }

    private Predicate<Event> alike() {
        return Messages.like(message());
    }
}
