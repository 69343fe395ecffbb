package workshop.cli.judge;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import workshop.cli.course.Exercise;
import workshop.cli.course.Lesson;
import workshop.cli.course.TextFiles;
import workshop.common.Problem;

/**
 * A lesson's checks, compiled ahead against its starters, so that a save has only the answer to compile. They serve while
 * the rest of the lesson is unchanged, and for an answer that shows a check just what its starter does.
 */
final class PreparedChecks {
    private final Compiler compiler;
    private final Lesson lesson;
    private final Map<Path, String> sourceStates;
    private final @Nullable Compiled checks;

    PreparedChecks(Compiler compiler, Lesson lesson) {
        this.compiler = compiler;
        this.lesson = lesson;
        sourceStates = lesson.statesBesideTheAnswers();
        checks = compileAll(compiler, lesson);
    }

    boolean isUpToDateFor(Lesson wanted) {
        return lesson.equals(wanted) && sourceStates.equals(lesson.statesBesideTheAnswers());
    }

    /** The exercise's check around these files. Empty if the check must be compiled with them. */
    Optional<Compiled> around(Exercise exercise, Map<Path, String> files) throws Compiler.Failure {
        if (checks == null || !isUpToDateFor(exercise.lesson())) {
            return Optional.empty();
        }
        Compiled answer = compiler.compile(exercise.file(), lesson, files);
        if (!PublicFace.of(answer.classes(), answer.className())
                .equals(PublicFace.of(checks.classes(), answer.className()))) {
            return Optional.empty();
        }
        String check = Compiler.className(lesson.folder().resolve("src/test/java"), exercise.check());
        List<Path> classPath = Stream.concat(Stream.of(answer.classes()), checks.classPath().stream())
                .toList();
        return Optional.of(new Compiled(check, classPath));
    }

    /** Null if some part of the lesson is broken. A check that needs that part will say so. */
    private static @Nullable Compiled compileAll(Compiler compiler, Lesson lesson) {
        try {
            Map<Path, String> texts = new HashMap<>();
            for (Exercise exercise : lesson.exercises()) {
                texts.put(exercise.file(), TextFiles.read(exercise.starterFile()));
                texts.put(exercise.check(), TextFiles.source(exercise.check()));
            }
            return compiler.compile(lesson.exercises().get(0).check(), lesson, texts);
        } catch (Compiler.Failure | Problem e) {
            return null;
        }
    }
}
