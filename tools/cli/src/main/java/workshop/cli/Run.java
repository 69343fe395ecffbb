package workshop.cli;

import static java.util.stream.Collectors.joining;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;
import workshop.cli.course.Course;
import workshop.cli.course.Lesson;
import workshop.cli.course.TextFiles;
import workshop.cli.judge.Compiled;
import workshop.cli.judge.Compiler;
import workshop.cli.judge.TestRun;
import workshop.cli.judge.Verdict;
import workshop.common.Problem;
import workshop.lab.Narration;

@Command(
        name = "run",
        description = "Show a lesson's story on private servers, or run one of its mains against RABBITMQ_URL.")
final class Run implements Callable<Integer> {
    @Parameters(index = "0", paramLabel = "LESSON", description = "Such as 02.")
    String lessonName = "";

    @Parameters(index = "1..*", paramLabel = "MAIN [ARGUMENT]", description = "Such as: Producer hi there")
    List<String> mainAndArguments = new ArrayList<>();

    @Override
    public Integer call() throws Exception {
        Course course = Course.find();
        Lesson lesson = course.lesson(lessonName);
        if (mainAndArguments.isEmpty()) {
            return tellStory(course, lesson);
        }
        if (mainAndArguments.stream().limit(2).anyMatch("--help"::equals)
                || mainAndArguments.get(0).equals("-h")) {
            new CommandLine(this).usage(System.out, CommandLine.Help.Ansi.OFF);
            System.out.println(
                    "The mains of " + lesson.name() + ": " + names(lesson) + ". Its README has their arguments.");
            return 0;
        }
        compile(course, lesson, main(lesson)).runMain(mainAndArguments.subList(1, mainAndArguments.size()));
        return 0;
    }

    private static int tellStory(Course course, Lesson lesson) throws Exception {
        int nodes = TestRun.nodesFor(lesson.story());
        Terminal.progress(
                nodes == 1 ? "Starting a private RabbitMQ" : "Starting a private cluster of " + nodes + " nodes");
        TestRun.bootInBackground(nodes);
        Compiled story = compile(course, lesson, lesson.story());
        Narration.turnOn(Terminal.COLOUR);
        Verdict verdict = TestRun.of(story);
        if (verdict.isSolved()) {
            System.out.println(Terminal.faint(
                    "\nNext: read " + lesson.name() + "/README.md, then ./workshop watch " + lesson.number()));
        } else {
            System.err.println(verdict.message());
        }
        return verdict.kind().exitStatus;
    }

    private Path main(Lesson lesson) {
        String typed = mainAndArguments.get(0).strip().replaceFirst("\\.java$", "");
        return lesson.mains().stream()
                .filter(file -> TextFiles.name(file).equalsIgnoreCase(typed + ".java"))
                .findFirst()
                .orElseThrow(() ->
                        new Problem(lesson.name() + " has no main '" + typed + "'.", "run one of " + names(lesson)));
    }

    private static String names(Lesson lesson) {
        return lesson.mains().stream()
                .map(file -> TextFiles.name(file).replace(".java", ""))
                .collect(joining(", "));
    }

    private static Compiled compile(Course course, Lesson lesson, Path entry) throws Compiler.Failure {
        return new Compiler(course.root()).compile(entry, List.of(lesson.folder()), List.of(), Map.of());
    }
}
