package workshop.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import workshop.cli.course.Course;
import workshop.cli.course.Exercise;
import workshop.cli.course.KnownAnswers;
import workshop.cli.course.Progress;
import workshop.cli.course.TextFiles;
import workshop.lab.Child;
import workshop.lab.LabTest;
import workshop.lab.Sandbox;

/** The commands on a project of three stages. Stage N asks that the answer's level, or the command's, is N or more. */
@LabTest
class ProjectTest {
    private static final String STAGE = """
              - id: "10.#"
                title: "Level #"
                file: src/main/java/p/exercise/Service.java
                check: Stage#Check
                hints: ["Reach level #."]
                why: It has the level.
            """;
    private static final String CHECK = """
            package p;
            import workshop.lab.answer.Options;
            class Stage#Check {
                @org.junit.jupiter.api.Test
                void reaches(org.junit.jupiter.api.TestReporter reporter) {
                    int level = Options.command().isEmpty()
                            ? p.exercise.Service.level() : Integer.parseInt(Options.command().get(0));
                    if (level < #) {
                        throw new AssertionError("Level " + level + " is below #. Alone: " + Options.earlierStagesPassed()
                                + ". " + Options.seed() + Options.command() + " in " + Options.folder().getFileName());
                    }
                    reporter.publishEntry("It has level " + level + ".");
                }
            }""";
    private static final String STARTER =
            "package p.exercise; public class Service { public static int level() { return 0; } }";

    private Learner learner;
    private Path lesson;
    private Exercise first;

    @BeforeEach
    void writeTheProject(Sandbox lab) throws IOException {
        learner = new Learner(lab);
        lesson = learner.course.root().resolve("10-project");
        StringBuilder catalogue =
                new StringBuilder("title: Levels\nnodes: 0\nproject: true\nscore-card: Stage3Check\nexercises:\n");
        for (String number : List.of("1", "2", "3")) {
            catalogue.append(STAGE.replace("#", number));
            write("src/test/java/p/Stage" + number + "Check.java", CHECK.replace("#", number));
        }
        write("lesson.yaml", catalogue.toString());
        write("src/test/starters/Service.txt", STARTER);
        write("src/main/java/p/exercise/Service.java", STARTER.replace("return 0", "return p.exercise.own.Level.NOW"));
        saveLevel(1);
        first = learner.exercise("10.1");
        Progress progress = new Progress(learner.course);
        for (Exercise exercise : learner.course.exercises(List.of("01"))) {
            progress.record(exercise, Progress.fingerprint(exercise, exercise.answer()), /* solved= */ true);
        }
    }

    @Test
    void watchGoesOnFromTheFirstStageThatHasNotPassed() {
        Child watch = learner.types("watch", "10").awaitLine("Save a file");
        assertThat(watch.output()).containsSubsequence("✓ 10.1", "✗ 10.2", "Level 1 is below 2. Alone: true.");

        saveLevel(0);
        watch.awaitLine("Level 0 is below 2. Alone: false.").awaitLines("Save a file", 2);
        assertThat(learner.gets(0, "hint", "10")).contains("Reach level 2.");

        saveLevel(30);
        watch.awaitLine("That was the last one").awaitLines("Save a file", 3);
        assertThat(watch.output()).containsSubsequence("✓ 10.2", "✓ 10.3", "Score card", "It has level 30.");
        assertThat(watch.count("Checking 10.1")).isEqualTo(1);
        assertThat(learner.gets(0, "list")).contains("✓ 10.1", "✓ 10.3").doesNotContain("Checking");
    }

    @Test
    void aCommandIsJudgedAsTypedAndLeavesTheStoredProgressAlone(Sandbox lab) {
        write("src/main/java/p/exercise/Service.java", "not Java");
        write("src/main/java/p/exercise/Other.java", "nor this");

        Child check = learner.types("check", "10", "--seed", "-7", "--", "1", "--seed", "a, \"é\"", "", "--", "-h");

        assertThat(check.awaitExit()).isEqualTo(1);
        assertThat(check.output())
                .containsSubsequence("✓ 10.1", "✗ 10.2", "10.3 Level 3: not checked", "1 of 3 solved")
                .contains("OptionalLong[-7][1, --seed, a, \"é\", , --, -h] in " + TextFiles.name(lab.folder()))
                .doesNotContain("Edit:", "Score card");
        assertThat(TextFiles.entries(learner.course.state().resolve("progress")))
                .noneMatch(file -> TextFiles.name(file).startsWith("10."));
    }

    @Test
    void aCommandNeedsAStageAndAStageNeedsNoStory() {
        assertThat(learner.gets(2, "check", "1.1", "--", "java")).contains("Only the stages");
        assertThat(learner.gets(2, "check", "10", "--")).contains("Nothing follows");
        assertThat(learner.gets(2, "run", "10")).contains("has no story");
    }

    @Test
    void restartKeepsAllThatWasInTheFolder() throws IOException {
        String answer = first.answer();
        byte[] picture = {0, -1, 13, 10};
        Files.write(first.folder().resolve("picture.png"), picture);
        write("src/main/java/p/exercise/package-info.java", "package p.exercise;");
        Progress progress = new Progress(new Course(learner.course.root()));
        progress.record(first.laterStages().get(1), "any code", /* solved= */ true);

        learner.gets(0, "restart", "10");

        Path kept = learner.course.state().resolve("answers/10/1");
        assertThat(kept.resolve("Service.java")).hasContent(answer);
        assertThat(kept.resolve("own/Level.java")).exists();
        assertThat(kept.resolve("picture.png")).hasBinaryContent(picture);
        assertThat(TextFiles.entries(first.folder()))
                .map(TextFiles::name)
                .containsExactlyInAnyOrder("Service.java", "package-info.java");
        assertThat(first.isUntouched()).isTrue();
        assertThat(first.stages()).noneMatch(progress::passedBeforeAChange);
    }

    @Test
    void aKnownAnswerEditsAnyFileOfTheSolutionOrReplacesThemAll() {
        write("src/main/java/p/solution/Service.java", "package p.solution;\nimport p.solution.own.Level;");
        write("src/main/java/p/solution/own/Level.java", "package p.solution.own; int level = 3;");
        write("src/test/answers/other/Service.txt", "one");
        write("src/test/answers/other/Part.txt", "two");
        write("src/test/answers/Stage1.txt", """
                === starter fails with: below
                === wrong: low
                - level=3
                + level = $0
                === right: other
                file: other
                """);
        Path level = first.folder().resolve("own/Level.java");

        List<KnownAnswers.Answer> answers = KnownAnswers.of(first).answers();

        assertThat(answers.get(1).files())
                .containsOnly(
                        Map.entry(first.file(), "package p.exercise;\nimport p.exercise.own.Level;"),
                        Map.entry(level, "package p.exercise.own; int  level = $0;"));
        assertThat(answers.get(2).files())
                .isEqualTo(Map.of(first.file(), "one", first.folder().resolve("Part.java"), "two"));
    }

    private void saveLevel(int level) {
        write(
                "src/main/java/p/exercise/own/Level.java",
                "package p.exercise.own; public class Level { public static final int NOW = " + level + "; }");
    }

    private void write(String file, String text) {
        TextFiles.write(lesson.resolve(file), text);
    }
}
