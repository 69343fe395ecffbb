package workshop.audit.scenario;

import static workshop.lab.journal.Kind.ACK;
import static workshop.lab.journal.Kind.DELIVER;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import workshop.audit.learn.Feed;
import workshop.audit.learn.Profile;
import workshop.audit.report.Outcome;
import workshop.audit.stage.Messages;
import workshop.audit.stage.Queue;
import workshop.audit.stage.Run;
import workshop.audit.stage.Samples.Sample;
import workshop.lab.journal.Event;
import workshop.lab.journal.Message;

/** A message comes a second time with the same id, as when its publisher has lost the confirm. */
final class Repeat extends ConsumingScenario {
    Repeat(Profile profile) {
        super(profile);
    }

    @Override
    public Optional<String> obstacle() {
        return super.obstacle()
                .or(() -> when(profile.effectsOfOneMessage() == 0, NO_EFFECTS))
                .or(() -> when(
                        profile.consumed().stream().anyMatch(Queue::isStream), "a stream is meant to be replayed"));
    }

    @Override
    public Outcome play(Run run, int n) {
        Work work = new Work(profile, run, event -> true);
        profile.startConsuming(run);
        run.await(() -> run.log().has(DELIVER), profile.startLimit());
        work.awaitAllSettled();
        List<Event> acks = run.log().all(ACK.and(ack -> ack.message() != null));
        if (acks.size() < n) {
            return NEVER_LANDED;
        }
        Event ack = acks.get(n - 1);
        Message message = Messages.of(ack);
        if (!Messages.hasId(message)) {
            return Outcome.notTried("without an id, a repeat is a new message");
        }
        Optional<Sample> copy = run.stage().samples().copyOf(message);
        if (copy.isEmpty()) {
            return Outcome.notTried("the companion's message is too large to copy");
        }
        run.awaitQuiet(profile.ends() ? run.patience() : Duration.ofMillis(50));
        Predicate<Event> again = Messages.like(message).and(run.log().fromNow());
        run.journal().note(message.name(), "the same message is published again");
        Feed.put(run, run.topology().queue(ack.queue()).orElseThrow(), copy.get());
        if (!run.program().isAlive()) {
            run.start();
        }
        if (!run.await(() -> run.log().has(DELIVER.and(again)), profile.startLimit())) {
            return NEVER_LANDED;
        }
        return work.judge(run.await(() -> run.log().has(Messages.SETTLES.and(again)), run.patience()));
    }
}
