package workshop.audit.scenario;

import static workshop.lab.journal.Kind.ACK;
import static workshop.lab.journal.Kind.PUBLISH;

import java.util.Optional;
import workshop.audit.learn.Profile;
import workshop.audit.report.Outcome;
import workshop.audit.stage.Queue;
import workshop.audit.stage.Run;
import workshop.lab.Trap;
import workshop.lab.Wait;
import workshop.lab.journal.Event;

/** A relay is killed while what it publishes for a message is still on the way. If it will ack meanwhile, it may. */
final class KilledPublishing extends PublishingScenario {
    KilledPublishing(Profile profile) {
        super(profile);
    }

    @Override
    public boolean concernsTheProgram() {
        return profile.isRelay();
    }

    @Override
    public Optional<String> obstacle() {
        return when(profile.consumed().stream().noneMatch(Queue::holdsWork), ConsumingScenario.NO_WORK_QUEUE)
                .or(() -> when(!profile.log().has(ACK.and(ack -> !ack.isInferred())), "it consumes with autoAck"));
    }

    @Override
    public boolean savesTime() {
        return false;
    }

    @Override
    public Outcome play(Run run, int n) {
        long acksOwed = (long) (n - 1) * profile.inputs() / profile.publishes();
        // On the connection that publishes, an ack cannot overtake the message that is held up.
        boolean ackMayOvertake = profile.log().all(ACK.or(PUBLISH)).stream()
                        .map(Event::client)
                        .distinct()
                        .count()
                > 1;
        Trap trap = run.link().before(PUBLISH.number(n), () -> {
            Wait.upTo(PAUSE, () -> !ackMayOvertake || run.log().count(ACK) > acksOwed);
            run.crash();
        });
        return startAndAwait(run, trap)
                .map(publish -> MessageSwallowed.judge(profile, run, publish))
                .orElse(NEVER_LANDED);
    }
}
