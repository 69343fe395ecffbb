package workshop.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import workshop.cli.course.Course;
import workshop.cli.course.Exercise;
import workshop.cli.course.TextFiles;
import workshop.lab.Child;
import workshop.lab.Sandbox;

/**
 * Someone with a copy of lesson 01 in a path with spaces. Every exercise in it starts as its solution, so these tests
 * do not depend on what has been done to the real exercise files.
 */
final class Learner {
    final Course course;
    /** How many exercises lesson 01 has. */
    final int exercises;

    private final Sandbox lab;

    Learner(Sandbox lab) throws IOException {
        this.lab = lab;
        course = new Course(lab.folder().resolve("my workshop"));
        copy("01-simple");
        exercises = course.exercises().size();
    }

    void copy(String lesson) throws IOException {
        Path original = Course.find().root();
        for (Path file : TextFiles.below(original.resolve(lesson), "")) {
            if (Files.isRegularFile(file) && !file.startsWith(original.resolve(lesson + "/target"))) {
                TextFiles.write(course.root().resolve(original.relativize(file)), TextFiles.read(file));
            }
        }
        for (Exercise exercise : new Course(course.root()).exercises(List.of(lesson))) {
            TextFiles.write(exercise.file(), exercise.solution());
        }
    }

    Exercise exercise(String id) {
        return new Course(course.root()).exercise(id); // a course knows only the lessons that it first saw
    }

    /** The tally when this many exercises are unsolved. */
    String solvedBut(int unsolved) {
        return (exercises - unsolved) + " of " + exercises + " solved";
    }

    /** Saves an answer to 01.3 that has only these statements. */
    void saveCheckout(String statements) {
        TextFiles.write(
                exercise("01.3").file(),
                "package workshop.simple.exercise;\r\npublic class Checkout { public static void run() throws Exception { "
                        + statements + " } }");
    }

    /** Puts a class in the place of an exercise's check. In its source, %s stands for its name. */
    void replaceCheck(String id, String source) {
        Exercise exercise = exercise(id);
        String packageLine =
                TextFiles.read(exercise.check()).lines().findFirst().orElseThrow();
        TextFiles.write(exercise.check(), packageLine + "\n" + source.replace("%s", exercise.checkName()));
    }

    /** For tests of the command itself: lesson 01's checks wait for no broker, and only call what a test puts in 01.3. */
    void useQuickChecks() {
        declare("01", "nodes: 0");
        course.exercises()
                .forEach(exercise ->
                        replaceCheck(exercise.id(), "class %s { @org.junit.jupiter.api.Test void passes() {} }"));
        replaceCheck(
                "1.3",
                "class %s { @org.junit.jupiter.api.Test void runs() throws Exception { workshop.simple.exercise.Checkout.run(); } }");
        saveCheckout("");
    }

    /** Adds a line to a lesson's catalogue. With "nodes: 0", replaced checks wait for no broker. */
    void declare(String lesson, String line) {
        Path catalogue = new Course(course.root()).lesson(lesson).catalogueFile();
        TextFiles.write(catalogue, line + "\n" + TextFiles.read(catalogue));
    }

    /** Runs a command in this JVM, which saves a start, and returns its output. It must need no server and no check. */
    String gets(int status, String... arguments) {
        PrintStream out = System.out;
        PrintStream err = System.err;
        ByteArrayOutputStream screen = new ByteArrayOutputStream();
        System.setOut(new PrintStream(screen, true, UTF_8));
        System.setErr(System.out);
        System.setProperty("workshop.root", course.root().toString());
        try {
            assertThat(Workshop.execute(arguments))
                    .as(() -> screen.toString(UTF_8))
                    .isEqualTo(status);
            return screen.toString(UTF_8).replace("\r\n", "\n");
        } finally {
            System.clearProperty("workshop.root");
            System.setOut(out);
            System.setErr(err);
        }
    }

    Child types(String... arguments) {
        return types(Map.of(), arguments);
    }

    Child types(Map<String, String> environment, String... arguments) {
        Map<String, String> settings = new HashMap<>(environment);
        settings.put("-Dworkshop.root", course.root().toString());
        return lab.launch("workshop", settings, Workshop.class, arguments);
    }
}
