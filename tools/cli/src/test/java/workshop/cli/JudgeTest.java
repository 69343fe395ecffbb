package workshop.cli;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import workshop.cli.course.Course;
import workshop.cli.course.Exercise;
import workshop.cli.course.Progress;
import workshop.cli.course.TextFiles;
import workshop.cli.judge.Judge;
import workshop.cli.judge.Verdict;
import workshop.cli.judge.Verdict.Kind;

/** Every answer gets a verdict, and the right one. */
@Timeout(180)
class JudgeTest {
    private static Course course;
    private static Exercise exercise;
    private static Judge judge;

    @BeforeAll
    static void writeALesson(@TempDir Path root) {
        TextFiles.write(root.resolve("01-simple/lesson.yaml"), "nodes: 0\n" + CatalogueTest.VALID);
        TextFiles.write(root.resolve("01-simple/src/test/java/a/ACheck.java"), """
                package a;
                class ACheck {
                    @org.junit.jupiter.api.Test
                    void runs() throws Exception { a.exercise.A.run(); }
                }""");
        course = new Course(root);
        exercise = course.exercise("1.1");
        judge = new Judge(course);
    }

    @AfterAll
    static void stopItsJvm() {
        judge.close();
    }

    @BeforeEach
    void removeHelpers() throws IOException {
        for (Path helper : exercise.lesson().helperClasses()) {
            Files.delete(helper);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "System.out.close();",
                "System.err.close();",
                "System.in.readAllBytes(); System.in.close();",
                "System.setOut(new java.io.PrintStream(java.io.OutputStream.nullOutputStream()));"
            })
    void whatAnAnswerDoesToTheConsoleSpoilsNoVerdict(String statements) throws Exception {
        assertThat(check(statements).kind()).isEqualTo(Kind.SOLVED);
        assertThat(judge.needsNewServers()).isFalse();
        assertThat(check("System.out.close(); System.out.print(\"heard\"); throw new AssertionError(\"Wrong.\");")
                        .message())
                .isEqualTo("Wrong.\nThe last that it printed:\n  heard");
    }

    @Test
    void aCheckRunsWithADefaultCharsetThatIsNotUtf8AndItsWordsStayWhole() throws Exception {
        Verdict verdict = check("""
                System.out.println("Printed 张三");
                throw new AssertionError("é takes " + "é".getBytes().length + " byte.");""");

        assertThat(verdict.message()).contains("é takes 1 byte.", "Printed 张三");
    }

    @Test
    void aHelperClassIsPartOfTheAnswer() throws Exception {
        saveHelper("Parts", "class Part { static void work() {} }");
        assertThat(check("Part.work();").kind()).isEqualTo(Kind.SOLVED);

        saveHelper("Parts", "class Part { static void work() { throw new AssertionError(\"From the helper.\"); } }");

        assertThat(new Progress(course).isSolved(exercise)).isEmpty();
        assertThat(judge.check(exercise).message()).isEqualTo("From the helper.");
    }

    @Test
    void aBrokenHelperStopsOnlyAnAnswerThatUsesIt() throws Exception {
        saveHelper("Broken", "class Broken { not Java }");

        assertThat(check("").kind()).isEqualTo(Kind.SOLVED);
        assertThat(check("new Broken();").message()).contains("does not compile", "Broken.java:1: ");
    }

    /** Maven's javac refuses each of these too. */
    @Test
    void aWrongEncodingIsNamed() throws Exception {
        saveHelper("Part", "class Part {}");
        assertThat(check("new Part();").kind()).isEqualTo(Kind.SOLVED);
        for (Path file : TextFiles.classesBelow(exercise.folder())) {
            String text = TextFiles.read(file).replace("\n", "\r\n");
            String name = TextFiles.name(file);

            Files.writeString(file, "\uFEFF" + text, UTF_8);
            assertThat(new Progress(course).isSolved(exercise)).isEmpty();
            assertThat(judge.check(exercise).message()).containsOnlyOnce(name + " starts with a byte order mark");
            Files.writeString(file, text, UTF_16);
            assertThat(judge.check(exercise).message()).containsOnlyOnce(name + " is saved as UTF-16");
            Files.writeString(file, "\uFEFF" + text, UTF_16LE);
            assertThat(judge.check(exercise).message()).containsOnlyOnce(name + " is saved as UTF-16");
            Files.writeString(file, text);
            assertThat(judge.check(exercise).kind()).isEqualTo(Kind.SOLVED);
        }
    }

    @Test
    void aVerdictThatCannotBeStoredIsStillGiven() throws Exception {
        Path stored = course.state().resolve("progress/01.1.verdict");
        Files.deleteIfExists(stored);
        Path inTheWay = Files.createDirectories(stored.resolve("in the way"));

        Verdict verdict = check("");

        Files.delete(inTheWay);
        Files.delete(stored);
        assertThat(verdict.kind()).isEqualTo(Kind.SOLVED);
    }

    @Test
    void anAnswerThatLeavesAThreadRunningSpoilsNoLaterOne() throws Exception {
        Verdict leaves = check("""
                var begun = new java.util.concurrent.CountDownLatch(1);
                new Thread(() -> {
                    System.setProperty("spoiled", "true");
                    begun.countDown();
                    while (true) java.util.concurrent.locks.LockSupport.park();
                }).start();
                begun.await();""");

        assertThat(leaves.kind()).isEqualTo(Kind.SOLVED);
        assertThat(check("if (Boolean.getBoolean(\"spoiled\")) throw new AssertionError();")
                        .kind())
                .isEqualTo(Kind.SOLVED);
    }

    @Test
    void anAnswerThatPrintsWithoutEndFails() throws Exception {
        Verdict verdict = check("while (true) System.out.print(\"a row with no end \".repeat(100));");

        assertThat(verdict.kind()).isEqualTo(Kind.CRASHED);
        assertThat(verdict.message()).startsWith("It prints without end.").hasSizeLessThan(1_000);
    }

    /** 130 is also the status after Ctrl-C. */
    @ParameterizedTest
    @ValueSource(strings = {"System.exit(-1);", "System.exit(130);", "Runtime.getRuntime().halt(-1);"})
    void endingTheJvmIsTheAnswersFaultWhateverTheStatus(String statement) throws Exception {
        assertThat(check(statement).kind().exitStatus).isEqualTo(1);
        assertThat(new Progress(course).isSolved(exercise)).contains(false);
    }

    private static Verdict check(String statements) throws InterruptedException {
        saveHelper("A", "public class A { public static void run() throws Exception {\n" + statements + "\n} }");
        return judge.check(exercise);
    }

    private static void saveHelper(String name, String source) {
        TextFiles.write(exercise.folder().resolve(name + ".java"), "package a.exercise; " + source);
    }
}
