package workshop.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import workshop.cli.course.Course;
import workshop.cli.course.Exercise;
import workshop.cli.course.Lesson;
import workshop.cli.course.TextFiles;
import workshop.common.Problem;

/** Each lesson.yaml agrees with its lesson's code, and a broken one is explained. */
class CatalogueTest {
    static final String VALID = """
            title: Crème
            mains: [Producer]
            exercises:
              - id: 01.1
                title: A title
                file: src/main/java/a/exercise/A.java
                check: ACheck
                hints: [one, two]
                why: |
                  Because.
                  So there.
            """;

    @TempDir
    Path root;

    static List<Named<Lesson>> lessons() {
        return Course.find().lessons().stream()
                .map(lesson -> Named.of(lesson.name(), lesson))
                .toList();
    }

    @ParameterizedTest
    @MethodSource("lessons")
    void everyMainIsListed(Lesson lesson) {
        assertThat(lesson.catalogue().mains())
                .map(name -> lesson.source(name).orElse(Path.of(name)))
                .containsExactlyInAnyOrderElementsOf(lesson.classes().stream()
                        .filter(file -> TextFiles.read(file).contains("static void main("))
                        .toList());
    }

    @ParameterizedTest
    @MethodSource("lessons")
    void everyExerciseIsListedAndHasAllItsFiles(Lesson lesson) {
        List<Exercise> listed = lesson.exercises();

        assertThat(listed).map(Exercise::file).isSubsetOf(classesIn(lesson, "exercise")); // a learner may add more
        assertThat(listed).map(Exercise::solutionFile).isSubsetOf(classesIn(lesson, "solution"));
        if (!lesson.catalogue().project()) {
            assertThat(listed).hasSameSizeAs(classesIn(lesson, "solution"));
        }
        assertThat(listed).map(Exercise::check).hasSameElementsAs(files(lesson, "src/test/java", "Check.java"));
        assertThat(listed).map(Exercise::starterFile).hasSameElementsAs(files(lesson, "src/test/starters", ".txt"));
        assertThat(listed)
                .flatMap(CatalogueTest::knownAnswerFiles)
                .hasSameElementsAs(files(lesson, "src/test/answers", ".txt"));
        for (Exercise exercise : listed) {
            assertThat(exercise.check().resolveSibling(exercise.className() + "SolutionTest.java"))
                    .exists();
            assertThat(TextFiles.read(lesson.folder().resolve("README.md")).lines())
                    .as("the README's headings")
                    .filteredOn(line -> line.startsWith("#"))
                    .anyMatch(heading -> heading.endsWith(" " + exercise));
        }
    }

    @ParameterizedTest
    @MethodSource("lessons")
    void theServersAreThoseThatTheCodeUses(Lesson lesson) {
        if (lesson.hasStory() || !lesson.catalogue().project()) {
            assertThat(lesson.catalogue().servers().nodes()).as("nodes").isEqualTo(nodesOf(lesson.story()));
        }
        for (Exercise exercise : lesson.exercises()) {
            assertThat(exercise.servers().nodes()).as("nodes of " + exercise).isEqualTo(nodesOf(exercise.check()));
            assertThat(exercise.servers().redis())
                    .as("redis of " + exercise)
                    .isEqualTo(TextFiles.read(exercise.check()).contains("import redis."));
        }
        assertThat(lesson.catalogue().redis())
                .as("redis")
                .isEqualTo(TextFiles.read(lesson.folder().resolve("pom.xml")).contains("jedis"));
    }

    @Test
    void itIsReadAsWindowsSavesIt() throws IOException {
        String windows = VALID.replace("\n", "\r\n");
        for (byte[] bytes : List.of(("\uFEFF" + windows).getBytes(UTF_8), windows.getBytes(UTF_16))) {
            Lesson lesson = lessonWith(bytes);

            assertThat(lesson.catalogue().title()).isEqualTo("Crème");
            assertThat(lesson.exercises()).map(Exercise::why).containsExactly("Because.\nSo there.");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '"', textBlock = """
            mains: [Producer]; mains: Producer;   :2: 'mains' must be a list
            mains: [Producer]; title: Again;      :2: 'title' is there twice
            mains: [Producer]; redis: yes;        :2: 'redis' is 'yes', but must be true or false
            mains: [Producer]; nodes: three;      :2: 'nodes' is 'three'
            id: 01.1;          id: 1.1;           :4: 'id' is '1.1', but must be like 01.1
            check: ACheck;     "";                :4: 'check' is missing
            A title;           A: title;          :5: not valid YAML: mapping values are not allowed
            A title;           "";                :5: 'title' must be a text
            src/main/java/a;   ../..;             :6: 'file' is '../../exercise/A.java'
            hints:;            hint:;             :8: 'hint' is not one of id, title
            [one, two];        [one, to do: two]; :8: each of 'hints' must be a text
            """)
    void aMistakeIsReportedWithItsLine(String right, String wrong, String error) throws IOException {
        assertRefused(VALID.replace(right, wrong).getBytes(UTF_8), error);
    }

    @Test
    void anEmptyFileAnotherCharsetAndARepeatedIdAreReported() throws IOException {
        assertRefused(new byte[0], " is empty");
        assertRefused(VALID.getBytes(ISO_8859_1), ": it is not saved as UTF-8");
        assertRefused(
                (VALID + VALID.substring(VALID.indexOf("  - id"))).getBytes(UTF_8),
                ":12: two exercises have the id 01.1");
    }

    @Test
    void onlyTheStagesOfAProjectShareAFileAndTheyAllDo() throws IOException {
        String second = VALID.substring(VALID.indexOf("  - id")).replace("01.1", "01.2");

        assertRefused((VALID + second).getBytes(UTF_8), ":14: two exercises are called A");
        assertRefused(
                (VALID + second.replace("A.java", "B.java") + "project: true").getBytes(UTF_8),
                ":14: the stages of a project must all have the same file");
    }

    @Test
    void aBrokenCatalogueDoesNotStopAnotherLesson() throws IOException {
        TextFiles.write(root.resolve("02-broken/src/A.java"), "");
        lessonWith(VALID.getBytes(UTF_8));
        Course course = new Course(root);

        assertThat(course.exercise("1.1").title()).isEqualTo("A title");
        assertThatThrownBy(course::exercises).hasMessageContaining("lesson.yaml is missing");
    }

    @Test
    void classesAreFoundInAnyPackage() throws IOException {
        Lesson lesson = lessonWith(VALID.getBytes(UTF_8));
        Path main = lesson.folder().resolve("src/main/java/a/sql/Producer.java");
        Path check = lesson.folder().resolve("src/test/java/a/sql/ACheck.java");
        TextFiles.write(main, "");
        TextFiles.write(check, "");
        TextFiles.write(lesson.folder().resolve("src/main/java/a/exercise/Producer.java"), "");
        TextFiles.write(lesson.folder().resolve("src/main/java/a/SpringProducer.java"), "");

        assertThat(lesson.source("producer")).contains(main);
        assertThat(lesson.exercises()).map(Exercise::check).containsExactly(check);

        TextFiles.write(lesson.folder().resolve("src/main/java/a/redis/Producer.java"), "");
        assertThatThrownBy(() -> lesson.source("Producer")).hasMessageContainingAll("Several", "redis.Producer");
        assertThat(lesson.source("sql.Producer")).contains(main);
    }

    private void assertRefused(byte[] catalogue, String error) throws IOException {
        assertThatThrownBy(lessonWith(catalogue)::catalogue)
                .isInstanceOf(Problem.class)
                .hasMessageContaining("lesson.yaml" + error);
    }

    private Lesson lessonWith(byte[] catalogue) throws IOException {
        Files.createDirectories(root.resolve("01-simple/src"));
        Files.write(root.resolve("01-simple/lesson.yaml"), catalogue);
        return new Course(root).lesson("01");
    }

    private static List<Path> files(Lesson lesson, String folder, String ending) {
        return TextFiles.below(lesson.folder().resolve(folder), ending);
    }

    /** The list of known answers, and each whole answer that it names. */
    private static List<Path> knownAnswerFiles(Exercise exercise) {
        Path list = exercise.knownAnswers();
        Stream<Path> named = TextFiles.read(list)
                .lines()
                .filter(line -> line.startsWith("file: "))
                .map(line ->
                        list.resolveSibling(line.substring("file: ".length()).strip()))
                .flatMap(
                        place -> Files.isDirectory(place) ? TextFiles.below(place, ".txt").stream() : Stream.of(place));
        return Stream.concat(Stream.of(list), named).toList();
    }

    /** The classes of the packages with this name. */
    private static List<Path> classesIn(Lesson lesson, String packageName) {
        return files(lesson, "src/main/java", ".java").stream()
                .filter(file -> file.getParent().endsWith(packageName) && !file.endsWith("package-info.java"))
                .toList();
    }

    private static int nodesOf(Path test) {
        Matcher nodes = Pattern.compile("@\\w+\\(nodes = (\\d)\\)").matcher(TextFiles.read(test));
        return nodes.find() ? Integer.parseInt(nodes.group(1)) : 1;
    }
}
