package workshop.cli.course;

import java.io.File;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** Notices saved answers. It polls, which unlike a WatchService is prompt on macOS and on shared folders too. */
public final class Saves {
    private final List<Lesson> lessons;
    private final Map<Lesson, Map<Path, String>> reported = new HashMap<>();
    private final Map<Lesson, Map<Path, String>> lastSeen = new HashMap<>();

    public Saves(List<Lesson> lessons) {
        this.lessons = lessons;
        lessons.forEach(lesson -> reported.put(lesson, look(lesson)));
    }

    /** The exercises that one save concerns, once it has looked the same on two calls: an editor saves in steps. */
    public List<Exercise> next() {
        for (Lesson lesson : lessons) {
            Map<Path, String> now = look(lesson);
            if (!now.equals(lastSeen.put(lesson, now))) {
                continue;
            }
            Map<Path, String> before = Objects.requireNonNull(reported.get(lesson));
            for (Exercise exercise : lesson.exercises()) {
                String state = now.get(exercise.file());
                if (state != null && !state.equals(before.put(exercise.file(), state))) {
                    if (exercise.isStage()) {
                        before.keySet().retainAll(now.keySet());
                        before.putAll(now); // one check covers all of a project's files
                    }
                    return exercise.stages();
                }
            }
            List<Path> changed = Stream.concat(before.keySet().stream(), now.keySet().stream())
                    .filter(file -> !Objects.equals(before.get(file), now.get(file)))
                    .filter(file -> !lesson.isExerciseFile(file))
                    .toList();
            if (!changed.isEmpty()) {
                reported.put(lesson, new HashMap<>(now));
                return usersOf(changed.get(0), lesson);
            }
        }
        return List.of();
    }

    /** The exercises whose answers name the file, or else all of the lesson's. */
    private static List<Exercise> usersOf(Path file, Lesson lesson) {
        String name = TextFiles.name(file).replace(".java", "");
        List<Exercise> users = lesson.exercises().stream()
                .filter(exercise ->
                        exercise.file().toFile().canRead() && exercise.answer().contains(name))
                .toList();
        return users.isEmpty() ? lesson.exercises() : users;
    }

    private static Map<Path, String> look(Lesson lesson) {
        return states(lesson.editableFiles());
    }

    /** When each file was saved, and its length. */
    static Map<Path, String> states(List<Path> files) {
        Map<Path, String> states = new HashMap<>();
        for (Path path : files) {
            File file = path.toFile();
            long modified = file.lastModified();
            if (modified != 0) {
                states.put(path, modified + " " + file.length());
            }
        }
        return states;
    }
}
