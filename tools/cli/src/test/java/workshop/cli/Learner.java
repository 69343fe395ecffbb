package workshop.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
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

    /** Saves 01.3 with these statements at the start of its method. */
    void startCheckoutWith(String statements) throws IOException {
        Exercise checkout = exercise("01.3");
        Files.write(
                checkout.file(),
                checkout.solution()
                        .replace("try (Connection", statements + " try (Connection")
                        .getBytes(UTF_8));
    }

    /** Puts a class in the place of an exercise's check. In its source, %s stands for its name. */
    void replaceCheck(String id, String source) {
        Exercise exercise = exercise(id);
        String packageLine =
                TextFiles.read(exercise.check()).lines().findFirst().orElseThrow();
        TextFiles.write(exercise.check(), packageLine + source.replace("%s", exercise.checkName()));
    }

    /** Adds a line to a lesson's catalogue. With "nodes: 0", replaced checks wait for no broker. */
    void declare(String lesson, String line) {
        Path catalogue = new Course(course.root()).lesson(lesson).catalogueFile();
        TextFiles.write(catalogue, line + "\n" + TextFiles.read(catalogue));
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
