package workshop.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import workshop.cli.course.Course;
import workshop.cli.course.Exercise;
import workshop.cli.course.KnownAnswers;
import workshop.cli.course.Lesson;
import workshop.cli.course.TextFiles;
import workshop.cli.judge.ClassPath;
import workshop.cli.judge.Compiled;
import workshop.cli.judge.Compiler;

/** Answers that learners have saved must go on compiling. docs/development.md describes the files that this reads. */
class ReleasedAnswersTest {
    private final Course course = Course.find();

    /** Lesson 09's need Spring Boot, so they are left to the gate. */
    @Test
    void everyReleasedSolutionCompilesWithTodaysLessonAndCheck() throws Compiler.Failure {
        List<Exercise> exercises = released("answers.txt")
                .lines()
                .filter(line -> line.startsWith("=== "))
                .map(line -> course.exercise(line.substring(4)))
                .filter(exercise -> !exercise.lesson().catalogue().ownLibraries())
                .toList();
        Map<Path, String> sources = new HashMap<>();
        for (Exercise exercise : exercises) {
            sources.put(exercise.file(), KnownAnswers.released(exercise).orElseThrow());
            sources.put(exercise.check(), TextFiles.read(exercise.check()));
        }

        Path classes = compile(sources).classPath().get(0);

        assertThat(TextFiles.below(classes, "Check.class"))
                .map(TextFiles::name)
                .isNotEmpty()
                .containsAll(exercises.stream()
                        .map(exercise -> TextFiles.name(exercise.check()).replace(".java", ".class"))
                        .toList());
    }

    @Test
    void everyReleasedClassKeepsItsPackageAndItsPublicMembers() throws Compiler.Failure {
        // A class's name, and below it one indented line for each member.
        List<List<String>> classes = Stream.of(released("names.txt").split("\n(?! )", -1))
                .filter(block -> !block.isBlank())
                .map(block -> block.lines().toList())
                .toList();
        Map<Path, String> sources = new HashMap<>();

        for (List<String> lines : classes) {
            String file =
                    "src/main/java/" + lines.get(0).replaceAll("\\$.*", "").replace('.', '/') + ".java";
            for (Lesson lesson : course.lessons()) {
                Path source = lesson.folder().resolve(file);
                if (Files.exists(source)) {
                    sources.put(source, TextFiles.read(source));
                }
            }
        }

        Compiled today = compile(sources);

        List<String> missing = new ArrayList<>();
        for (List<String> lines : classes) {
            List<String> present = publicMembers(today, lines.get(0));
            lines.stream()
                    .skip(1)
                    .filter(member -> !present.contains(member))
                    .forEach(member -> missing.add(lines.get(0) + member));
        }
        assertThat(classes).isNotEmpty();
        assertThat(missing).as("members that are gone or changed").isEmpty();
    }

    private String released(String file) {
        return TextFiles.read(course.root().resolve("tools/cli/released/" + file));
    }

    private Compiled compile(Map<Path, String> sources) throws Compiler.Failure {
        // The compiler starts from one file on disk. Any will do, except an exercise: the learner may have broken it.
        Path entry = course.root().resolve("01-simple/src/main/java/workshop/simple/package-info.java");
        List<Path> lessons = course.lessons().stream().map(Lesson::folder).toList();
        return new Compiler(course.root()).compile(entry, lessons, List.of(), sources);
    }

    /** What javap prints, without package names and the modifiers that a caller does not depend on. */
    private static List<String> publicMembers(Compiled code, String className) {
        String classPath =
                ClassPath.ofCommand().between(code.classPath(), List.of()).toString();
        StringWriter listing = new StringWriter();
        PrintWriter output = new PrintWriter(listing);
        ToolProvider.findFirst("javap").orElseThrow().run(output, output, "-public", "-cp", classPath, className);
        assertThat(listing.toString()).as(className).containsPattern("(?m)^public ");
        return listing.toString()
                .replaceAll("\\b(public|final|synchronized|abstract|default) |\\b[a-z][a-z0-9.]*\\.(?=[A-Z])|;", "")
                .lines()
                .toList();
    }
}
