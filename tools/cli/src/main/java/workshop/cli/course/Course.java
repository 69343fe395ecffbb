package workshop.cli.course;

import static java.util.stream.Collectors.joining;

import java.io.File;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import workshop.common.Problem;

/** The workshop's folder, and its lessons and exercises by the names that people type. */
public record Course(Path root) {
    /** The folder that this program was built or unpacked in, unless the property {@code workshop.root} names one. */
    public static Course find() {
        String code =
                Course.class.getProtectionDomain().getCodeSource().getLocation().toString();
        String named = System.getProperty("workshop.root");
        return Stream.iterate(
                        named == null ? Path.of(URI.create(code)) : Path.of(named), Objects::nonNull, Path::getParent)
                .filter(folder -> Files.isDirectory(folder.resolve("01-simple")))
                .findFirst()
                .map(Course::new)
                .orElseThrow(() ->
                        new Problem("The lessons are not beside this program.", "keep lib/ in the workshop's folder"));
    }

    /** Where progress and the data of {@code ./workshop up} are kept. */
    public Path state() {
        return root.resolve(".workshop");
    }

    public List<Lesson> lessons() {
        return Stream.of(Objects.requireNonNull(root.toFile().listFiles()))
                .filter(folder -> folder.getName().matches("\\d\\d-[a-z-]+") && new File(folder, "README.md").exists())
                .sorted()
                .map(folder -> new Lesson(folder.toPath()))
                .toList();
    }

    public List<Exercise> exercises() {
        return lessons().stream().flatMap(lesson -> lesson.exercises().stream()).toList();
    }

    /** Takes "2", "02", "02-work-queues/" or "work-queues". */
    public Lesson lesson(String typed) {
        return findLesson(typed)
                .orElseThrow(() -> new Problem(
                        "There is no lesson '" + typed + "'. The lessons are:\n"
                                + indented(lessons().stream().map(Lesson::name)),
                        "name one by its number"));
    }

    /** The exercises that the names mean, or all of them if there is no name. */
    public List<Exercise> exercises(List<String> typed) {
        return typed.isEmpty()
                ? exercises()
                : typed.stream()
                        .flatMap(name -> named(name).stream())
                        .distinct()
                        .toList();
    }

    /** The exercises of a lesson, or the one that "2.1", "02.1" or its class name means. */
    private List<Exercise> named(String typed) {
        String wanted = tidy(typed);
        List<Exercise> found = findLesson(typed)
                .map(Lesson::exercises)
                .orElseGet(() -> exercises().stream()
                        .filter(exercise -> tidy(exercise.id()).equals(wanted)
                                || exercise.className().equalsIgnoreCase(wanted))
                        .toList());
        if (found.isEmpty()) {
            throw new Problem(
                    "There is no lesson or exercise '" + typed + "'. The exercises are:\n"
                            + indented(exercises().stream()),
                    "name a lesson, as in 02, or an exercise, as in 02.1");
        }
        if (found.stream().map(Exercise::lesson).distinct().count() > 1) {
            throw new Problem(
                    "Several exercises are called '" + typed + "':\n" + indented(found.stream()),
                    "name one by its number");
        }
        return found;
    }

    private Optional<Lesson> findLesson(String typed) {
        return lessons().stream()
                .filter(lesson -> Stream.of(
                                lesson.number(), lesson.name(), lesson.name().substring(3))
                        .anyMatch(name -> tidy(name).equalsIgnoreCase(tidy(typed))))
                .findFirst();
    }

    private static String tidy(String typed) {
        return typed.strip().replaceAll("^\\./|/$|\\.java$", "").replaceAll("(?<!\\d)0+(?=\\d)", "");
    }

    private static String indented(Stream<?> items) {
        return items.map(item -> "  " + item).collect(joining("\n"));
    }
}
