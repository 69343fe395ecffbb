package workshop.audit.scenario;

import static workshop.lab.journal.Kind.ACK;
import static workshop.lab.journal.Kind.DELIVER;

import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import workshop.audit.learn.Feed;
import workshop.audit.learn.Profile;
import workshop.audit.stage.Queue;
import workshop.audit.stage.Run;
import workshop.lab.Trap;
import workshop.lab.journal.Event;

/** A fault that is aimed at a message which the program consumes. */
abstract class ConsumingScenario extends Scenario {
    static final String NO_WORK_QUEUE = "its queues are temporary or are streams, and keep no work for it";
    static final String NO_EFFECTS = "only --effects can show the harm";

    ConsumingScenario(Profile profile) {
        super(profile);
    }

    @Override
    public boolean concernsTheProgram() {
        return !profile.consumed().isEmpty();
    }

    @Override
    public Optional<String> obstacle() {
        return when(!profile.takesItsFeed(), "it did not handle the messages that it was given");
    }

    @Override
    public int messages() {
        return countIn(DELIVER.and(event -> !event.isRedelivery()));
    }

    @Override
    public List<Aim> aims() {
        return List.of(Aim.MIDDLE, Aim.FIRST, Aim.LAST);
    }

    final int countIn(Predicate<Event> kind) {
        int count = profile.log().count(kind);
        return profile.feedEnds() ? count : Math.min(count, Feed.FOR_EACH_QUEUE);
    }

    final List<Queue> workQueues() {
        return profile.consumed().stream().filter(Queue::holdsWork).toList();
    }

    final Predicate<Event> ofWork(Predicate<Event> kind) {
        List<String> names = workQueues().stream().map(Queue::name).toList();
        return kind.and(event -> names.contains(event.queue()));
    }

    final Optional<Event> startAndAwait(Run run, Trap trap) {
        profile.startConsuming(run);
        return landing(run, trap, DELIVER.or(ACK));
    }
}
