package workshop.cli.course;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * What a lesson declares in its {@code lesson.yaml}. The format is in docs/development.md.
 *
 * @param servers those of the story
 * @param redis whether the lesson keeps keys in Redis
 * @param ownLibraries whether it runs on the libraries of its own pom.xml, and not on the command's
 * @param project whether its exercises are the stages of one program
 * @param scoreCard the class that measures a finished project
 * @param resetKeeps the lesson's data that {@code ./workshop reset} does not delete, in words
 */
public record Catalogue(
        String title,
        Servers servers,
        boolean redis,
        boolean ownLibraries,
        boolean project,
        Optional<String> scoreCard,
        Optional<String> resetKeeps,
        List<String> mains,
        List<Exercise> exercises) {
    private static final List<String> LESSON_KEYS = List.of(
            "title",
            "nodes",
            "redis",
            "postgres",
            "own-libraries",
            "project",
            "score-card",
            "reset-keeps",
            "mains",
            "exercises");
    private static final List<String> EXERCISE_KEYS =
            List.of("id", "title", "file", "check", "nodes", "redis", "postgres", "hints", "why");

    static Catalogue of(Lesson lesson) {
        Fields fields = Fields.read(lesson.catalogueFile(), LESSON_KEYS);
        Servers servers = new Servers(nodes(fields, 1), /* redis= */ false, fields.flag("postgres"));
        boolean project = fields.flag("project");
        List<Exercise> exercises = new ArrayList<>();
        for (Fields entry : fields.mappings("exercises", EXERCISE_KEYS)) {
            Exercise exercise = exercise(lesson, entry, servers);
            for (Exercise earlier : exercises) {
                if (earlier.id().equals(exercise.id())) {
                    throw entry.error("id", "two exercises have the id " + exercise.id());
                }
                if (project && !earlier.file().equals(exercise.file())) {
                    throw entry.error("file", "the stages of a project must all have the same file");
                }
                if (!project && earlier.className().equals(exercise.className())) {
                    throw entry.error("file", "two exercises are called " + exercise.className());
                }
            }
            exercises.add(exercise);
        }
        return new Catalogue(
                fields.text("title"),
                servers,
                fields.flag("redis"),
                fields.flag("own-libraries"),
                project,
                fields.optionalText("score-card"),
                fields.optionalText("reset-keeps"),
                fields.has("mains") ? fields.texts("mains") : List.of(),
                List.copyOf(exercises));
    }

    private static Exercise exercise(Lesson lesson, Fields entry, Servers ofLesson) {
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
                new Servers(
                        nodes(entry, ofLesson.nodes()),
                        entry.flag("redis"),
                        entry.has("postgres") ? entry.flag("postgres") : ofLesson.postgres()),
                entry.texts("hints"),
                entry.text("why"));
    }

    private static int nodes(Fields fields, int otherwise) {
        return fields.has("nodes") ? Integer.parseInt(fields.text("nodes", "[0-9]", "from 0 to 9")) : otherwise;
    }
}
