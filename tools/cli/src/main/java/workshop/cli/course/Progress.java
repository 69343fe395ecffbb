package workshop.cli.course;

import static java.util.stream.Collectors.joining;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import workshop.common.Problem;

/**
 * The learner's verdicts and hints, one small file each, so that two commands can run at once. A verdict is stored with
 * a fingerprint of the code that earned it, and counts only while that code is unchanged.
 */
public final class Progress {
    private static final int LARGE_FILE_BYTES = 1_000_000;

    private final Course course;

    public Progress(Course course) {
        this.course = course;
    }

    /** Empty when only a check can tell. */
    public Optional<Boolean> isSolved(Exercise exercise) {
        if (exercise.isUntouched()) {
            return Optional.of(false); // the gate has proved that no starter passes
        }
        String stored = stored(file(exercise, "verdict"));
        return !stored.isEmpty() && stored.endsWith(" " + fingerprint(exercise, exercise.answer()))
                ? Optional.of(stored.startsWith("solved "))
                : Optional.empty();
    }

    /** Whether it passed its last check, and the answer or its lesson has changed since, as after an upgrade. */
    public boolean passedBeforeAChange(Exercise exercise) {
        return stored(file(exercise, "verdict")).startsWith("solved ")
                && isSolved(exercise).isEmpty();
    }

    /** Those that are not known to be solved. */
    public List<Exercise> open(List<Exercise> exercises) {
        return exercises.stream()
                .filter(exercise -> !isSolved(exercise).orElse(false))
                .toList();
    }

    /** Where to go on among these. Each save changes all stages of a project, so those that have passed are passed over. */
    public Optional<Exercise> next(List<Exercise> exercises) {
        List<Exercise> open = open(exercises);
        return open.stream()
                .findFirst()
                .map(first -> open.stream()
                        .filter(stage -> first.stages().contains(stage) && !passedBeforeAChange(stage))
                        .findFirst()
                        .orElse(first));
    }

    /** A stage's pass counts for the earlier ones, and its failure for the later ones. */
    public void record(Exercise exercise, String fingerprint, boolean solved) {
        List<Exercise> decided = new ArrayList<>(solved ? exercise.earlierStages() : exercise.laterStages());
        decided.add(exercise);
        try {
            for (Exercise each : decided) {
                TextFiles.write(file(each, "verdict"), (solved ? "solved " : "unsolved ") + fingerprint + "\n");
            }
        } catch (Problem e) {
            System.err.println("The verdict is not stored. " + e.getMessage());
        }
    }

    /** Covers the answer, the files beside it and the rest of its lesson, but not the lesson's other exercises. */
    public static String fingerprint(Exercise exercise, String answer) {
        Lesson lesson = exercise.lesson();
        return TextFiles.hash(answer
                + Stream.concat(
                                TextFiles.below(lesson.folder().resolve("src"), ".java").stream(),
                                lesson.editableFiles().stream())
                        .distinct()
                        .filter(file -> !lesson.isExerciseFile(file) && Files.isRegularFile(file))
                        .map(Progress::contentOf)
                        .collect(joining()));
    }

    /** A large file, such as a log, is known by its length and its time. To read it for each verdict would take seconds. */
    private static String contentOf(Path path) {
        File file = path.toFile();
        return file.length() > LARGE_FILE_BYTES ? file.length() + " " + file.lastModified() : TextFiles.source(path);
    }

    /** The hints given so far, after giving one more. */
    public List<String> nextHint(Exercise exercise) {
        String stored = stored(file(exercise, "hints"));
        int given = Math.min(exercise.hints().size(), 1 + (stored.matches("\\d{1,3}") ? Integer.parseInt(stored) : 0));
        TextFiles.write(file(exercise, "hints"), given + "\n");
        return exercise.hints().subList(0, given);
    }

    /** Forgets the exercise's verdict, and the hints that were given. */
    public void forget(Exercise exercise) throws IOException {
        Files.deleteIfExists(file(exercise, "verdict"));
        Files.deleteIfExists(file(exercise, "hints"));
    }

    private Path file(Exercise exercise, String kind) {
        return course.state().resolve("progress/" + exercise.id() + "." + kind);
    }

    private static String stored(Path file) {
        return Files.exists(file) ? TextFiles.read(file).strip() : "";
    }
}
