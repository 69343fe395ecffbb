package workshop.audit;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import workshop.audit.learn.Learner;
import workshop.audit.learn.Profile;
import workshop.audit.report.Advice;
import workshop.audit.report.Finding;
import workshop.audit.report.Outcome;
import workshop.audit.report.Outcome.Status;
import workshop.audit.report.Report;
import workshop.audit.report.Trial;
import workshop.audit.scenario.Aim;
import workshop.audit.scenario.Faults;
import workshop.audit.scenario.Scenario;
import workshop.audit.stage.CouldNotTell;
import workshop.audit.stage.Options;
import workshop.audit.stage.Run;
import workshop.audit.stage.Stage;
import workshop.lab.server.LabException;

/**
 * Learns a program, and then runs it under each fault.
 *
 * @param thorough whether a fault gets all its aims, also if it is slow or has a finding already
 */
record Audit(
        Options options,
        Set<Faults> faults,
        boolean thorough,
        Duration slowRun,
        Report report,
        Consumer<String> progress) {
    void run() {
        progress.accept("Starting a private RabbitMQ on localhost:" + options.port() + " ...");
        try (Stage stage = new Stage(options)) {
            progress.accept("Running the program with no fault ...");
            Profile profile = Learner.learn(stage);
            progress.accept(profile.toString());
            if (profile.consumed().isEmpty() && (options.effects() != null || options.message() != null)) {
                progress.accept("It consumes nothing, so --effects and --message are not used.");
            }
            report.add(Advice.on(profile));
            if (faults.stream().noneMatch(fault -> fault.scenarioFor(profile).concernsTheProgram())) {
                throw new CouldNotTell("None of the chosen faults applies to this program. " + profile);
            }
            faults.forEach(fault -> tryOut(fault, profile));
            profile.requireThatItTookItsFeed();
            if (report.count(Status.FINDING) == 0 && report.count(Status.PASSED) <= report.count(Status.UNKNOWN)) {
                throw new CouldNotTell("Too few faults led to a clear result.");
            }
        } catch (CouldNotTell e) {
            report.couldNotTell(e);
        } catch (LabException e) {
            List<String> lines = String.valueOf(e.getMessage()).lines().toList();
            report.couldNotTell(new CouldNotTell(lines.get(0), lines.subList(1, lines.size())));
        } catch (RuntimeException | AssertionError e) { // it must not pass for a finding, or lose those made so far
            List<String> trace = Stream.of(e.getStackTrace())
                    .limit(8)
                    .map(frame -> "at " + frame)
                    .toList();
            report.couldNotTell(new CouldNotTell("The audit itself failed: " + e, trace));
        }
    }

    private void tryOut(Faults fault, Profile profile) {
        Scenario scenario = fault.scenarioFor(profile);
        if (!scenario.concernsTheProgram()) {
            return;
        }
        Optional<String> obstacle = scenario.obstacle();
        if (obstacle.isPresent()) {
            note(new Trial(fault.toString(), "", Outcome.notTried(obstacle.get())));
            return;
        }
        List<Aim> left = distinctAims(scenario);
        while (!left.isEmpty()) {
            Aim aim = left.remove(0);
            Outcome outcome;
            boolean slow;
            try (Run run = profile.newRun()) {
                outcome = scenario.play(run, aim.among(scenario.messages()));
                slow = scenario.savesTime() || run.sinceItConnected().compareTo(slowRun) > 0;
                saveReplay(outcome.finding(), run);
            }
            note(new Trial(fault.toString(), scenario.messages() == 1 ? "only" : aim.toString(), outcome));
            if (!thorough
                    && !left.isEmpty()
                    && outcome.status() != Status.NOT_TRIED
                    && (slow || outcome.status() == Status.FINDING)) {
                String aims = left.stream().sorted().map(Aim::toString).collect(joining(", "));
                note(new Trial(fault.toString(), aims, Outcome.notTried("to save time; --thorough tries it")));
                return;
            }
        }
    }

    private void saveReplay(@Nullable Finding finding, Run run) {
        try {
            if (finding != null) {
                report.replays().save(finding, run);
            }
        } catch (IOException | RuntimeException e) { // the verdict does not depend on it
            progress.accept("Could not save the replay: " + e);
        }
    }

    /** With one or two messages, some aims are the same. */
    private static List<Aim> distinctAims(Scenario scenario) {
        List<Aim> aims = new ArrayList<>(scenario.aims());
        if (scenario.messages() < 3) {
            aims.remove(Aim.MIDDLE);
        }
        return new ArrayList<>(aims.subList(0, Math.min(aims.size(), scenario.messages())));
    }

    private void note(Trial trial) {
        report.add(trial);
        progress.accept(trial.toString());
    }
}
