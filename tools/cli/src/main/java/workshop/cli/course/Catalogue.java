package workshop.cli.course;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * What a lesson declares in its {@code lesson.yaml}. The format is in docs/development.md.
 *
 * @param nodes how many RabbitMQ nodes the story needs, so that they can boot while it compiles
 * @param redis whether the lesson keeps keys in Redis
 * @param resetKeeps the lesson's data that {@code ./workshop reset} does not delete, in words
 */
public record Catalogue(
        String title,
        int nodes,
        boolean redis,
        Optional<String> resetKeeps,
        List<String> mains,
        List<Exercise> exercises) {
    private static final List<String> LESSON_KEYS =
            List.of("title", "nodes", "redis", "reset-keeps", "mains", "exercises");
    private static final List<String> EXERCISE_KEYS = List.of("id", "title", "file", "check", "nodes", "hints", "why");

    static Catalogue of(Lesson lesson) {
        Fields fields = Fields.read(lesson.catalogueFile(), LESSON_KEYS);
        int nodes = nodes(fields, 1);
        List<Exercise> exercises = new ArrayList<>();
        for (Fields entry : fields.mappings("exercises", EXERCISE_KEYS)) {
            Exercise exercise = exercise(lesson, entry, nodes);
            if (exercises.stream().anyMatch(earlier -> earlier.id().equals(exercise.id()))) {
                throw entry.error("id", "two exercises have the id " + exercise.id());
            }
            if (exercises.stream().anyMatch(earlier -> earlier.className().equals(exercise.className()))) {
                throw entry.error("file", "two exercises are called " + exercise.className());
            }
            exercises.add(exercise);
        }
        return new Catalogue(
                fields.text("title"),
                nodes,
                fields.has("redis") && Boolean.parseBoolean(fields.text("redis", "(?i)true|false", "true or false")),
                fields.has("reset-keeps") ? Optional.of(fields.text("reset-keeps")) : Optional.empty(),
                fields.texts("mains"),
                List.copyOf(exercises));
    }

    private static Exercise exercise(Lesson lesson, Fields entry, int lessonNodes) {
        String number = lesson.number();
        Path file = lesson.folder()
                .resolve(entry.text(
                        "file",
                        "src/main/java/(\\w+/)+exercise/\\w+\\.java",
                        "like src/main/java/workshop/simple/exercise/Inbox.java"));
        return new Exercise(
                lesson,
                entry.text("id", number + "\\.[1-9]\\d*", "like " + number + ".1"),
                entry.text("title"),
                file,
                entry.text("check", "(\\w+\\.)*\\w+Check", "the name of a class, like InboxCheck"),
                nodes(entry, lessonNodes),
                entry.texts("hints"),
                entry.text("why"));
    }

    private static int nodes(Fields fields, int otherwise) {
        return fields.has("nodes") ? Integer.parseInt(fields.text("nodes", "[1-9]", "from 1 to 9")) : otherwise;
    }
}
