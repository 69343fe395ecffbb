package workshop.audit.scenario;

import static workshop.lab.journal.Kind.CONFIRM;
import static workshop.lab.journal.Kind.CONNECT;
import static workshop.lab.journal.Kind.PUBLISH;

import java.util.List;
import java.util.Optional;
import workshop.audit.learn.Profile;
import workshop.audit.report.Outcome;
import workshop.audit.stage.Log;
import workshop.audit.stage.Run;
import workshop.lab.Trap;
import workshop.lab.journal.Event;

/** A message arrives, but the link loses its confirm and is cut. The program may then drop the messages after it. */
final class ConfirmSwallowed extends PublishingScenario {
    private static final Outcome ARRIVED = Outcome.passed("the message is in its queue");

    ConfirmSwallowed(Profile profile) {
        super(profile);
    }

    @Override
    public Optional<String> obstacle() {
        return when(!profile.log().has(CONFIRM), "it gets no confirms");
    }

    @Override
    public List<Aim> aims() {
        return List.of(Aim.MIDDLE, Aim.FIRST, Aim.LAST);
    }

    @Override
    public Outcome play(Run run, int n) {
        Trap trap = run.link().before(CONFIRM.number(n), run.link()::cutOnceHandled);
        if (startAndAwait(run, trap).isEmpty()) {
            return NEVER_LANDED;
        }
        Log log = run.log();
        Optional<Event> alsoLost = log.first(PUBLISH.and(Event::isSwallowed));
        if (alsoLost.isPresent()) {
            return MessageSwallowed.judge(profile, run, alsoLost.get());
        }
        if (!profile.ends() || profile.isRelay()) {
            return ARRIVED;
        }
        run.awaitWhile(CONNECT.or(PUBLISH), () -> false, PAUSE.multipliedBy(2));
        if (run.program().isAlive()) {
            return ARRIVED;
        } else if (run.program().hasFailed()) {
            return Outcome.passed("it failed, with status " + run.program().exitStatus());
        }
        return log.count(PUBLISH) >= profile.publishes()
                ? Outcome.passed("it sent all its messages")
                : Outcome.unknown("it exited with 0, and published fewer messages than with no fault");
    }
}
