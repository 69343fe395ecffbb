package workshop.cli.course;

import static java.util.stream.Collectors.joining;

import java.io.File;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.Normalizer;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import workshop.common.Problem;

/** The workshop's folder, and its lessons and exercises by the names that people type. */
public final class Course {
    private final Path root;
    private @Nullable List<Lesson> lessons;

    public Course(Path root) {
        this.root = root;
    }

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

    public Path root() {
        return root;
    }

    /** Where progress, replaced answers and the data of {@code up} are kept: at home, if the workshop is read-only. */
    public Path state() {
        Path usual = root.resolve(".workshop");
        Path existing = Files.exists(usual) ? usual : root;
        if (Files.isDirectory(existing) && Files.isWritable(existing)) {
            return usual;
        }
        String workshop = TextFiles.hash(root.toAbsolutePath().normalize().toString());
        return Path.of(System.getProperty("user.home"), ".rabbitmq-workshop", workshop);
    }

    /** Where the replay of the exercise's latest check is, if that failed. A check of a command has its own. */
    public Path replayOf(Exercise exercise, boolean ofCommand) {
        return state().resolve("replays/" + exercise.id() + (ofCommand ? "-command" : "") + ".html");
    }

    public synchronized List<Lesson> lessons() {
        if (lessons == null) {
            lessons = Stream.of(Objects.requireNonNull(root.toFile().listFiles()))
                    .filter(folder -> folder.getName().matches("\\d\\d-[a-z-]+") && new File(folder, "src").exists())
                    .sorted()
                    .map(folder -> new Lesson(folder.toPath()))
                    .toList();
        }
        return lessons;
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

    /** The one exercise that "2.1", "02-1", its class name or the path of its file means. A project means its first stage. */
    public Exercise exercise(String typed) {
        Optional<Lesson> lesson = findLesson(typed);
        if (lesson.isPresent() && !lesson.get().catalogue().project()) {
            throw new Problem(
                    "'" + typed + "' is a whole lesson. Its exercises are:\n"
                            + indented(lesson.get().exercises().stream()),
                    "name one by its number");
        }
        return named(typed).get(0);
    }

    /** The exercises of a lesson, or one exercise. */
    private List<Exercise> named(String typed) {
        List<Exercise> found = findLesson(typed).map(Lesson::exercises).orElseGet(() -> findExercises(typed));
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

    private List<Exercise> findExercises(String typed) {
        String wanted = tidy(typed);
        String id = wanted.replaceAll("[-_,./ ]+", ".").replaceAll("\\.$", "");
        // An id names its lesson, so the other catalogues need not be read.
        List<Exercise> candidates = id.matches("\\d+\\.\\d+")
                ? findLesson(id.substring(0, id.indexOf('.')))
                        .map(Lesson::exercises)
                        .orElse(List.of())
                : exercises();
        return candidates.stream()
                .filter(exercise -> tidy(exercise.id()).equals(id)
                        || tidy("/" + exercise.file()).endsWith(wanted.startsWith("/") ? wanted : "/" + wanted))
                .toList();
    }

    private Optional<Lesson> findLesson(String typed) {
        return lessons().stream()
                .filter(lesson -> Stream.of(
                                lesson.number(), lesson.name(), lesson.name().substring(3))
                        .anyMatch(name -> tidy(name).equals(tidy(typed))))
                .findFirst();
    }

    /** Evens out case, full-width characters, leading zeros, and what a shell's completion adds to a path. */
    private static String tidy(String typed) {
        return Normalizer.normalize(typed, Normalizer.Form.NFKC)
                .strip()
                .toLowerCase(Locale.ROOT)
                .replace('\\', '/')
                .replace('。', '.')
                .replaceAll("^\\./|/$|\\.java$", "")
                .replaceAll("(?<!\\d)0+(?=\\d)", "");
    }

    static String indented(Stream<?> items) {
        return items.map(item -> "  " + item).collect(joining("\n"));
    }
}
