package workshop.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import workshop.cli.course.Course;
import workshop.cli.course.Exercise;
import workshop.cli.course.Progress;
import workshop.cli.course.TextFiles;
import workshop.lab.Wait;

class CourseTest {
    private final Course course = Course.find();

    @ParameterizedTest
    @ValueSource(strings = {"2", "02", " 002 ", "02-work-queues", "./02-Work-Queues/", "work-queues"})
    void aLessonIsFoundAsPeopleTypeIt(String typed) {
        assertThat(course.lesson(typed).name()).isEqualTo("02-work-queues");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "1.2",
                "01.2",
                "01.02",
                " 1-2",
                "1,2",
                "1_2",
                "1 2",
                "01.2.",
                "０１。２",
                "inbox",
                "Inbox.java",
                "./01-simple/src/main/java/workshop/simple/exercise/Inbox.java",
                "exercise\\Inbox.java"
            })
    void anExerciseIsFoundAsPeopleTypeIt(String typed) {
        assertThat(course.exercises(List.of(typed))).map(Exercise::id).containsExactly("01.2");
    }

    @Test
    void aClassNameThatSeveralLessonsUseIsRefused() {
        assertThatThrownBy(() -> course.exercises(List.of("packer")))
                .hasMessageContainingAll("Several", "02.1", "06.1");
    }

    /** Else one broken answer would stop the checks of other exercises. */
    @Test
    void noTestButItsOwnCheckUsesAnExercise() {
        for (Exercise exercise : course.exercises()) {
            Pattern use = Pattern.compile("\\.exercise\\." + exercise.className() + "\\b");

            assertThat(TextFiles.classesBelow(exercise.lesson().folder().resolve("src/test/java")))
                    .as("the users of " + exercise)
                    .filteredOn(source -> !exercise.isStage()
                            && use.matcher(TextFiles.read(source)).find())
                    .isSubsetOf(List.of(exercise.check()));
        }
    }

    /** Windows does not replace a file that is open. */
    @Test
    void aFileIsWrittenThoughAnotherProgramIsReadingIt(@TempDir Path folder) throws Exception {
        Path file = Files.writeString(folder.resolve("01.1.verdict"), "unsolved");
        InputStream reader = Files.newInputStream(file);

        CompletableFuture<Void> write = CompletableFuture.runAsync(() -> TextFiles.write(file, "solved"));
        Wait.upTo(Duration.ofMillis(300), write::isDone);
        reader.close();
        write.get();

        assertThat(file).hasContent("solved");
        assertThat(TextFiles.entries(folder)).containsExactly(file);
    }

    @Test
    void aLargeFileBesideAnAnswerCountsByItsLengthAndItsTime(@TempDir Path root) {
        TextFiles.write(root.resolve("01-simple/lesson.yaml"), CatalogueTest.VALID);
        TextFiles.write(root.resolve("01-simple/src/main/java/a/exercise/A.java"), "abc");
        Exercise exercise = new Course(root).exercise("1.1");
        Path log = exercise.folder().resolve("service.log");
        List<String> fingerprints = new ArrayList<>();
        for (String line : List.of("a", "b", "ab")) {
            TextFiles.write(log, line.repeat(2_000_000));
            assertThat(log.toFile().setLastModified(1_000_000_000_000L)).isTrue();
            fingerprints.add(Progress.fingerprint(exercise, "abc"));
        }

        assertThat(fingerprints.get(0)).isEqualTo(fingerprints.get(1)).isNotEqualTo(fingerprints.get(2));
    }

    /** Learners' stored progress must open in every release, so these bytes are fixed. */
    @Test
    void storedProgressIsRead(@TempDir Path root) {
        TextFiles.write(root.resolve("01-simple/lesson.yaml"), CatalogueTest.VALID);
        TextFiles.write(root.resolve("01-simple/src/main/java/a/exercise/A.java"), "abc");
        TextFiles.write(
                root.resolve(".workshop/progress/01.1.verdict"), "solved 90015098-3cd2-3fb0-9696-3f7d28e17f72\n");
        TextFiles.write(root.resolve(".workshop/progress/01.1.hints"), "1\n");
        Course stored = new Course(root);
        Exercise exercise = stored.exercises().get(0);

        assertThat(new Progress(stored).isSolved(exercise)).contains(true);
        assertThat(new Progress(stored).nextHint(exercise)).containsExactly("one", "two");
        TextFiles.write(root.resolve("01-simple/src/main/java/a/Helper.java"), "an edit elsewhere in the lesson");
        assertThat(new Progress(stored).isSolved(exercise)).isEmpty();
        assertThat(new Display(stored).tally()).startsWith("1 of 1 solved, 1 of them before their code changed");
    }
}
