package workshop.cli.judge;

import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import workshop.cli.course.Course;
import workshop.cli.course.Exercise;
import workshop.cli.course.Lesson;
import workshop.cli.course.Progress;
import workshop.cli.course.TextFiles;
import workshop.cli.judge.Verdict.Kind;
import workshop.common.Problem;
import workshop.lab.answer.Options;
import workshop.lab.server.LabException;

/** From an answer's text to a verdict. One thread at a time may check; any may stop a stuck check. */
public final class Judge implements AutoCloseable {
    /** Before a check has run this long, waiting for it is quicker than starting new servers. */
    private static final Duration PATIENCE = Duration.ofSeconds(5);

    private static final Duration PATIENCE_WITH_A_STAGE = Duration.ofSeconds(12);

    private final Course course;
    private final Progress progress;
    private final OptionalLong seed;
    private final List<String> command;
    private final Map<ClassPath, Compiler> compilers = new HashMap<>();
    private volatile @Nullable Checker checker;
    private volatile Duration patience = PATIENCE;
    private @Nullable PreparedChecks prepared;
    private boolean couldNotRun;
    /** The stage after the one that has just passed, and the fingerprint of the code that passed. */
    private String unlocked = "";

    private record Job(Exercise exercise, Path test, String replayFile, boolean earlierStagesPassed) {
        Job(Exercise exercise, Path test) {
            this(exercise, test, "", /* earlierStagesPassed= */ true);
        }
    }

    public Judge(Course course) {
        this(course, OptionalLong.empty(), List.of());
    }

    /** With a command, it judges the service which that starts. It then neither reads exercise/ nor stores verdicts. */
    public Judge(Course course, OptionalLong seed, List<String> command) {
        this.course = course;
        this.seed = seed;
        this.command = command;
        progress = new Progress(course);
    }

    /** Judges the learner's work, and records the verdict. A failure leaves a replay. */
    public Verdict check(Exercise exercise) throws InterruptedException {
        Path replay = course.replayOf(exercise, !command.isEmpty());
        replay.toFile().delete(); // one of an earlier answer would mislead
        String answer = answer(exercise);
        String fingerprint = Progress.fingerprint(exercise, answer);
        boolean earlierStagesPassed = unlocked.equals(exercise.id() + fingerprint);
        Verdict verdict =
                withHelpers(new Job(exercise, exercise.check(), replay.toString(), earlierStagesPassed), answer);
        unlocked = verdict.isSolved() && !exercise.laterStages().isEmpty()
                ? exercise.laterStages().get(0).id() + fingerprint
                : "";
        if (verdict.kind() != Kind.COULD_NOT_RUN && command.isEmpty()) {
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
                if (verdict.kind() == Kind.COULD_NOT_RUN) {
                    throw new LabException(verdict.message());
                }
            }
        }
    }

    /** Measures the learner's finished project with that class. The message of a pass holds the figures. */
    public Verdict score(Exercise lastStage, String scoreCard) throws InterruptedException {
        return withHelpers(new Job(lastStage, lastStage.lesson().test(scoreCard)), answer(lastStage));
    }

    /** Judges texts as if they were in these files. Of a stage, only its own part is played. */
    public Verdict check(Exercise exercise, Map<Path, String> files) throws InterruptedException {
        return run(new Job(exercise, exercise.check()), files);
    }

    private String answer(Exercise exercise) {
        return command.isEmpty() ? exercise.answer() : TextFiles.read(exercise.starterFile());
    }

    /** Adds the learner's own classes. A broken one stops only the exercises that use it. */
    private Verdict withHelpers(Job job, String answer) throws InterruptedException {
        Exercise exercise = job.exercise();
        Map<Path, String> files =
                TextFiles.sources(command.isEmpty() ? exercise.lesson().helperClasses() : List.of());
        files.put(exercise.file(), answer);
        Verdict verdict = run(job, files);
        return verdict.kind() == Kind.DOES_NOT_COMPILE && files.size() > 1 && !exercise.isStage()
                ? run(job, Map.of(exercise.file(), answer))
                : verdict;
    }

    private Verdict run(Job job, Map<Path, String> files) throws InterruptedException {
        Exercise exercise = job.exercise();
        patience = exercise.isStage() ? PATIENCE_WITH_A_STAGE : PATIENCE;
        Verdict verdict;
        try {
            Checker ready = readyChecker(exercise);
            Optional<Compiled> quick = prepared == null ? Optional.empty() : prepared.around(exercise, files);
            Compiled check = quick.isPresent()
                    ? quick.get()
                    : compiler(ready.classPath).compile(job.test(), exercise.lesson(), files);
            verdict = ready.run(new Request(
                    exercise.servers(), exercise.toString(), job.replayFile(), job.earlierStagesPassed(), check));
        } catch (Compiler.Failure e) {
            verdict = new Verdict(Kind.DOES_NOT_COMPILE, "It does not compile.\n" + e.getMessage());
        } catch (Problem e) {
            verdict = new Verdict(Kind.COULD_NOT_RUN, String.valueOf(e.getMessage()));
        }
        couldNotRun = verdict.kind() == Kind.COULD_NOT_RUN;
        return verdict;
    }

    public boolean isStuck() {
        Checker current = checker;
        return current != null && current.hasRunFor(patience);
    }

    /** Ends the check's JVM. Interrupting its thread instead could close the compiler's jars for good. */
    public void stopIfStuck() {
        Checker current = checker;
        if (current != null && current.hasRunFor(patience)) {
            current.stop();
        }
    }

    /** Compiles the lesson's checks ahead, and replaces the servers if the last answer left something running on them. */
    public void prepareFor(Exercise exercise) throws InterruptedException {
        if (couldNotRun) {
            return; // the learner must first mend the machine
        }
        ClassPath classPath = readyChecker(exercise).classPath;
        Lesson lesson = exercise.lesson();
        boolean isCompiledWhole = exercise.isStage() || lesson.catalogue().ownLibraries();
        if (!isCompiledWhole && (prepared == null || !prepared.isUpToDateFor(lesson))) {
            prepared = new PreparedChecks(compiler(classPath), lesson);
        }
    }

    /** Whether the last answer left something running, so that the next check must wait for new servers. */
    public boolean needsNewServers() throws InterruptedException {
        Checker last = checker;
        return last != null && !last.isReusable();
    }

    /** Stops its servers now. Otherwise they end with this JVM. */
    @Override
    public void close() {
        Checker last = checker;
        if (last != null) {
            last.stop();
        }
    }

    private Compiler compiler(ClassPath classPath) {
        return compilers.computeIfAbsent(classPath, libraries -> new Compiler(course.root(), libraries));
    }

    private Checker readyChecker(Exercise exercise) throws InterruptedException {
        ClassPath classPath = ClassPath.forTests(course, exercise.lesson());
        Checker last = checker;
        if (last != null && last.classPath.equals(classPath) && last.isReusable()) {
            return last;
        }
        close();
        Checker fresh = new Checker(classPath, exercise.servers(), Options.forJvm(seed, command));
        checker = fresh;
        return fresh;
    }
}
