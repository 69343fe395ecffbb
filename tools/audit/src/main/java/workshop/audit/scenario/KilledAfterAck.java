package workshop.audit.scenario;

import static workshop.lab.journal.Kind.ACK;
import static workshop.lab.journal.Kind.nth;

import java.util.Optional;
import java.util.function.Predicate;
import workshop.audit.learn.Profile;
import workshop.audit.report.Outcome;
import workshop.audit.stage.Run;
import workshop.lab.journal.Event;

/** The program is killed just after an ack. The work for that message must be done by then, or be saved. */
final class KilledAfterAck extends ConsumingScenario {
    KilledAfterAck(Profile profile) {
        super(profile);
    }

    @Override
    public Optional<String> obstacle() {
        return super.obstacle()
                .or(() -> when(workQueues().isEmpty(), NO_WORK_QUEUE))
                .or(() -> when(messages() == 0, "it consumes with autoAck"))
                .or(() -> when(profile.effectsOfOneMessage() == 0, NO_EFFECTS));
    }

    @Override
    public int messages() {
        return countIn(ownAcks());
    }

    @Override
    public Outcome play(Run run, int n) {
        Work work = new Work(profile, run, ofWork(event -> true));
        if (startAndAwait(run, run.link().after(nth(ownAcks(), n), run::crash)).isEmpty()) {
            return NEVER_LANDED;
        }
        run.awaitDisconnected();
        return work.judgeAfterANewStart();
    }

    private Predicate<Event> ownAcks() {
        return ofWork(ACK).and(ack -> !ack.isInferred());
    }
}
