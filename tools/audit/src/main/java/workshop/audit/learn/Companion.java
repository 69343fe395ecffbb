package workshop.audit.learn;

import static workshop.lab.journal.Kind.PUBLISH;

import java.time.Duration;
import workshop.audit.stage.CouldNotTell;
import workshop.audit.stage.Log;
import workshop.audit.stage.Messages;
import workshop.audit.stage.Program;
import workshop.audit.stage.Run;
import workshop.audit.stage.Stage;
import workshop.audit.stage.Topology;
import workshop.lab.Wait;

/**
 * The part that the command of {@code --with} plays.
 *
 * @param feeds it publishes, so it starts once the program is ready. Otherwise it starts first
 * @param subscriptions how many queues it asks for messages before it is ready. With none, it is ready when it ends
 */
public record Companion(boolean feeds, long subscriptions) {
    private static final Duration TIME_TO_PUBLISH = Duration.ofMillis(700);

    /** Runs it alone. */
    static Companion learn(Stage stage) {
        try (Run run = stage.newRun(new Topology())) {
            run.startCompanion();
            Program command = run.companion();
            Log log = run.companionLog();
            Wait.upTo(stage.options().startTimeout(), () -> !command.isAlive() || log.has(PUBLISH.or(Messages.ASKS)));
            Wait.upTo(TIME_TO_PUBLISH, () -> log.has(PUBLISH));
            if (!log.has(event -> true) && (command.isAlive() || command.hasFailed())) {
                throw new CouldNotTell("The command of --with did not connect to the broker.", command.lastLines());
            }
            // One that fails alone, and never consumes, needs what the program declares.
            boolean feeds = log.has(PUBLISH) || (!log.has(Messages.ASKS) && command.hasFailed());
            return new Companion(feeds, Profile.subscriptionsIn(log));
        }
    }

    void startAndAwaitReady(Run run) {
        run.startCompanion();
        Wait.upTo(
                run.stage().options().startTimeout(),
                () -> !run.companion().isAlive()
                        || (subscriptions > 0 && Profile.subscriptionsIn(run.companionLog()) >= subscriptions));
    }
}
