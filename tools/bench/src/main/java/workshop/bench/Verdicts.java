package workshop.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import workshop.cli.Workshop;
import workshop.cli.course.Course;
import workshop.cli.course.Exercise;
import workshop.cli.course.Maven;
import workshop.cli.course.TextFiles;
import workshop.lab.Child;
import workshop.lab.server.Leash;

/** The wait from saving an exercise to its verdict, in copies of the workshop: one for watch and one for Maven. */
final class Verdicts implements AutoCloseable {
    /** No one saves in the instant of a verdict, and watch uses that time to prepare the next check. */
    private static final Duration TIME_TO_EDIT = Duration.ofSeconds(1);

    private final Course watched = copy();
    private final Process watch;
    private final BufferedReader screen;
    private int saves;

    Verdicts() throws IOException {
        List<String> command = Child.javaCommand(System.getProperty("java.class.path"));
        command.addAll(List.of("-Dworkshop.root=" + watched.root(), Workshop.class.getName(), "watch"));
        watch = Leash.command(command).start();
        screen = watch.inputReader(UTF_8);
        readUpTo("Save a file");
    }

    /** Each round takes the solution of another exercise. Maven has built the lesson before, and works offline. */
    Map<String, Race.Contender> contenders() {
        Course built = copy();
        Maven.run(
                built.root(),
                "-q",
                "test",
                "-DskipTests",
                "-pl",
                "04-routing-topic,03-pubsub,02-work-queues,01-simple",
                "-am");
        Iterator<Exercise> forWatch = everyOther(watched);
        Iterator<Exercise> forMaven = everyOther(built);
        return Map.of(Comparison.OURS, () -> solve(forWatch.next()), "Maven", () -> inMaven(built, forMaven.next()));
    }

    /** Saves each exercise of lessons 01 to 04 as it is now, and then solved. */
    Map<String, Spread> overAllExercises() throws IOException, InterruptedException {
        List<Double> asTheyAre = new ArrayList<>();
        List<Double> solved = new ArrayList<>();
        for (Exercise exercise : firstFourLessons(watched)) {
            asTheyAre.add(save(exercise, exercise.answer(), " "));
            solved.add(solve(exercise));
        }
        return Map.of(
                "save to verdict, unsolved (ms)",
                Spread.of(asTheyAre),
                "save to verdict, solved (ms)",
                Spread.of(solved));
    }

    private double solve(Exercise exercise) throws IOException, InterruptedException {
        return save(exercise, exercise.solution(), "✓ ");
    }

    private double save(Exercise exercise, String text, String mark) throws IOException, InterruptedException {
        Thread.sleep(TIME_TO_EDIT.toMillis());
        long start = System.nanoTime();
        TextFiles.write(exercise.file(), text + "// save " + ++saves + "\n");
        String verdict = readUpTo(exercise.toString());
        long nanos = System.nanoTime() - start;
        if (!verdict.contains(mark + exercise)) {
            throw new IllegalStateException("Expected another verdict than: " + verdict);
        }
        readUpTo("Save a file");
        return nanos / 1e6;
    }

    private double inMaven(Course course, Exercise exercise) {
        long start = System.nanoTime();
        TextFiles.write(exercise.file(), exercise.solution() + "// save " + ++saves + "\n");
        Maven.run(
                course.root(),
                "-q",
                "-o",
                "test",
                "-pl",
                exercise.lesson().name(),
                "-am",
                "-Dtest=" + exercise.className() + "Check");
        return (System.nanoTime() - start) / 1e6;
    }

    private String readUpTo(String text) throws IOException {
        for (String line; (line = screen.readLine()) != null; ) {
            if (line.contains(text)) {
                return line;
            }
        }
        throw new IllegalStateException("watch ended before it printed: " + text);
    }

    private static List<Exercise> firstFourLessons(Course course) {
        return course.exercises(List.of("01", "02", "03", "04"));
    }

    private static Iterator<Exercise> everyOther(Course course) {
        List<Exercise> all = firstFourLessons(course);
        return Stream.iterate(0, i -> i + 2).map(i -> all.get(i % all.size())).iterator();
    }

    private static Course copy() {
        Path from = Course.find().root();
        Path to = Leash.temporaryFolder();
        List<Path> files = new ArrayList<>(TextFiles.below(from, ""));
        files.addAll(TextFiles.entries(from.resolve(".mvn")));
        for (Path file : files) {
            String name = from.relativize(file).toString().replace('\\', '/');
            if (Files.isRegularFile(file)
                    && name.matches("(pom.xml|\\.mvn/.*|(\\d\\d-|common|tools).*)")
                    && !name.matches(".*/(target|node_modules)/.*")) {
                TextFiles.write(to.resolve(name), TextFiles.read(file));
            }
        }
        return new Course(to);
    }

    @Override
    public void close() {
        watch.toHandle().destroy();
        watch.onExit().join();
    }
}
