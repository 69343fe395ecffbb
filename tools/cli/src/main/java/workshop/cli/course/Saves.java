package workshop.cli.course;

import java.io.File;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Notices saved exercise files. It polls, which unlike a WatchService is prompt on macOS and on shared folders too. */
public final class Saves {
    private record FileState(long modified, long length) {
        static FileState of(Exercise exercise) {
            File file = exercise.file().toFile();
            return new FileState(file.lastModified(), file.length());
        }
    }

    private final List<Exercise> exercises;
    private final Map<String, FileState> reported = new HashMap<>();
    private final Map<String, FileState> lastSeen = new HashMap<>();

    public Saves(List<Exercise> exercises) {
        this.exercises = exercises;
        exercises.forEach(exercise -> reported.put(exercise.id(), FileState.of(exercise)));
    }

    /** An exercise that has changed, and looked the same on two calls in a row: an editor saves in steps. */
    public Optional<Exercise> next() {
        for (Exercise exercise : exercises) {
            FileState now = FileState.of(exercise);
            boolean saveIsComplete = now.equals(lastSeen.put(exercise.id(), now)) && now.modified() != 0;
            if (saveIsComplete && !now.equals(reported.put(exercise.id(), now))) {
                return Optional.of(exercise);
            }
        }
        return Optional.empty();
    }
}
