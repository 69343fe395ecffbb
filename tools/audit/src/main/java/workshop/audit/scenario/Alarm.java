package workshop.audit.scenario;

import static workshop.lab.journal.Kind.PUBLISH;

import java.time.Duration;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import workshop.audit.learn.Profile;
import workshop.audit.report.Outcome;
import workshop.audit.report.Rule;
import workshop.audit.stage.Run;
import workshop.lab.Trap;
import workshop.lab.Wait;
import workshop.lab.journal.Event;
import workshop.lab.server.Node;

/** A memory alarm blocks the program for a second. */
final class Alarm extends PublishingScenario {
    private static final Duration LENGTH = Duration.ofSeconds(1);

    Alarm(Profile profile) {
        super(profile);
    }

    @Override
    public Optional<String> obstacle() {
        return onlyReplies();
    }

    @Override
    public boolean savesTime() {
        return true;
    }

    @Override
    public Outcome play(Run run, int n) {
        Node node = run.broker().node();
        Trap trap = run.link().before(PUBLISH.number(n), afterFeeding(run, () -> {
            run.journal().fault("RabbitMQ raises a memory alarm");
            node.raiseMemoryAlarm();
        }));
        Optional<Event> publish = startAndAwait(run, trap);
        if (publish.isEmpty()) {
            return NEVER_LANDED;
        }
        Wait.upTo(LENGTH, () -> !run.program().isAlive());
        node.clearMemoryAlarm();
        run.journal().fault("the alarm is over");
        Publication held = new Publication(profile, run, publish.get());
        BooleanSupplier arrived =
                () -> (held.asksForAnswer() && held.wasSentAgain()) || held.copiesFound() > held.earlier();
        if (Wait.upTo(
                run.patience(), Duration.ofMillis(100), () -> run.program().hasFailed() || arrived.getAsBoolean())) {
            return Outcome.passed(
                    run.program().hasFailed()
                            ? "it failed, with status " + run.program().exitStatus()
                            : "the message arrived after the alarm");
        } else if (run.program().isAlive() || !held.canBeFound()) {
            return Outcome.unknown("the message was not seen to arrive");
        }
        run.journal().note("", "the program exits with 0");
        Rule rule = held.asksForAnswer() ? Rule.UNCONFIRMED : Rule.NO_CONFIRMS;
        return finding(run, rule, publish.get(), "is in no queue, and the program exited with 0.");
    }
}
