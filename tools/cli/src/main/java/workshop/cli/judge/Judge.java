package workshop.cli.judge;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import workshop.cli.course.Course;
import workshop.cli.course.Exercise;
import workshop.cli.course.Progress;
import workshop.lab.server.LabException;

/** From an answer's text to a verdict. One thread at a time may check; any may stop a stuck check. */
public final class Judge {
    private final Course course;
    private final Compiler compiler;
    private final Progress progress;
    private volatile @Nullable Checker checker;

    public Judge(Course course) {
        this.course = course;
        compiler = new Compiler(course.root());
        progress = new Progress(course);
    }

    /** Judges the learner's file, and records the verdict. A failure leaves a replay. */
    public Verdict check(Exercise exercise) throws InterruptedException {
        String answer = exercise.answer();
        String fingerprint = Progress.fingerprint(exercise, answer);
        Path replay = course.replayOf(exercise);
        replay.toFile().delete(); // one of an earlier answer would mislead
        Verdict verdict = check(exercise, answer, Optional.of(replay));
        if (verdict.kind() != Verdict.Kind.COULD_NOT_RUN) {
            progress.record(exercise, fingerprint, verdict.isSolved());
        }
        return verdict;
    }

    /** Checks what was edited since its last verdict, so that the stored progress is up to date. */
    public void checkChanged(List<Exercise> exercises, Consumer<String> announce) throws InterruptedException {
        for (Exercise exercise : exercises) {
            if (progress.isSolved(exercise).isEmpty()) {
                announce.accept("Checking " + exercise.id() + ", which has changed");
                Verdict verdict = check(exercise);
                if (verdict.kind() == Verdict.Kind.COULD_NOT_RUN) {
                    throw new LabException(verdict.message());
                }
            }
        }
    }

    /** Judges a text as if it were in the exercise's file. */
    public Verdict check(Exercise exercise, String answer) throws InterruptedException {
        return check(exercise, answer, Optional.empty());
    }

    private Verdict check(Exercise exercise, String answer, Optional<Path> replay) throws InterruptedException {
        Checker ready = readyChecker(exercise);
        try {
            Compiled check = compiler.compile(
                    exercise.check(), List.of(exercise.lesson().folder()), List.of(), Map.of(exercise.file(), answer));
            return ready.run(check, exercise.toString(), replay);
        } catch (Compiler.Failure e) {
            return new Verdict(Verdict.Kind.DOES_NOT_COMPILE, "It does not compile.\n" + e.getMessage());
        }
    }

    public boolean isStuck() {
        Checker current = checker;
        return current != null && current.isStuck();
    }

    /** Ends the check's JVM. Interrupting its thread instead could close the compiler's jars for good. */
    public void stopIfStuck() {
        Checker current = checker;
        if (current != null && current.isStuck()) {
            current.stop();
        }
    }

    /** Starts servers for the next check, if there are none or if the last answer left something running on them. */
    public void prepareFor(Exercise exercise) throws InterruptedException {
        readyChecker(exercise);
    }

    /** Whether the last answer left something running, so that the next check must wait for new servers. */
    public boolean needsNewServers() throws InterruptedException {
        Checker last = checker;
        return last != null && !last.isReusable();
    }

    private Checker readyChecker(Exercise exercise) throws InterruptedException {
        Checker last = checker;
        if (last != null && last.isReusable()) {
            return last;
        }
        if (last != null) {
            last.stop();
        }
        Checker fresh = new Checker(exercise.nodes());
        checker = fresh;
        return fresh;
    }
}
