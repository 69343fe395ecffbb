package workshop.cli.judge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import workshop.cli.course.Course;
import workshop.cli.course.Exercise;
import workshop.cli.course.TextFiles;

/** A check that was compiled ahead is used only where compiling it again would change nothing. */
class PreparedChecksTest {
    private static final String STARTER = """
            package a.exercise;
            public class A {
                public static final String QUEUE = "orders";
                public interface Work { void run(); }
                public static String text() { return "unsolved"; }
            }""";

    private Exercise exercise;
    private Compiler compiler;
    private PreparedChecks prepared;

    @BeforeEach
    void prepareALesson(@TempDir Path root) {
        TextFiles.write(root.resolve("01-simple/lesson.yaml"), """
                title: A lesson
                mains: [Producer]
                exercises:
                  - { id: "01.1", title: A, file: src/main/java/a/exercise/A.java, check: ACheck, hints: [one], why: So. }
                """);
        TextFiles.write(root.resolve("01-simple/src/test/java/a/ACheck.java"), """
                package a;
                import a.exercise.A;
                public class ACheck implements java.util.function.Supplier<String> {
                    public String get() { return A.QUEUE + " " + A.text(); }
                }""");
        exercise = new Course(root).exercise("1.1");
        TextFiles.write(exercise.starterFile(), STARTER);
        TextFiles.write(exercise.file(), "not Java, when the checks are prepared");
        compiler = new Compiler(root);
        prepared = new PreparedChecks(compiler, exercise.lesson());
    }

    @Test
    void theCheckRunsOnTheAnswerAndNotOnTheStarter() throws Exception {
        String answer = STARTER.replace("return \"unsolved\"; }", """
                return new Part().toString(); }
                private static class Part { public String toString() { return "solved"; } }
                static int helper;""");
        TextFiles.write(exercise.file(), answer);
        ClassLoader own = Thread.currentThread().getContextClassLoader();

        Class<?> check = around(answer).orElseThrow().load();

        Thread.currentThread().setContextClassLoader(own);
        assertThat(((Supplier<?>) check.getConstructor().newInstance()).get()).isEqualTo("orders solved");
    }

    @ParameterizedTest
    @CsvSource({
        "\"orders\", \"parcels\"",
        "static String text(), static Object text()",
        "static String text(), String text()",
        "text(), text() throws Exception",
        "text(), renamed()",
        "public static String text, static String text",
        "void run();, void run(); void stop();",
        "public class A, class A",
        "package a.exercise, package elsewhere"
    })
    void anAnswerThatLooksDifferentFromOutsideNeedsANewCheck(String before, String after) throws Exception {
        assertThat(around(STARTER.replace(before, after))).isEmpty();
    }

    @Test
    void soDoesAChangeElsewhereInTheLesson() throws Exception {
        TextFiles.write(exercise.check(), TextFiles.read(exercise.check()) + "// changed");

        assertThat(around(STARTER)).isEmpty();
        prepared = new PreparedChecks(compiler, exercise.lesson());
        assertThat(around(STARTER)).isPresent();
    }

    @Test
    void aLessonThatDoesNotCompileIsLeftToItsChecks() throws Exception {
        TextFiles.write(exercise.check(), "not Java");
        prepared = new PreparedChecks(compiler, exercise.lesson());

        assertThat(around(STARTER)).isEmpty();
    }

    @Test
    void anErrorInTheAnswerIsNamed() {
        assertThatThrownBy(() -> around(STARTER.replace("\"unsolved\"", "1"))).hasMessageContaining("A.java:5: ");
    }

    private Optional<Compiled> around(String answer) throws Compiler.Failure {
        return prepared.around(exercise, Map.of(exercise.file(), answer));
    }
}
