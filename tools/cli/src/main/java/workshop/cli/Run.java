package workshop.cli;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import workshop.cli.course.Course;
import workshop.cli.course.Lesson;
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

    @Option(names = "--view", description = "Play the story on the page too.")
    boolean view;

    @Override
    public Integer call() throws Exception {
        Course course = Course.find();
        Lesson lesson = course.lesson(lessonName);
        if (mainAndArguments.isEmpty() || mainAndArguments.equals(List.of("--view"))) {
            return view || !mainAndArguments.isEmpty() ? showStory(course, lesson) : tellStory(course, lesson);
        }
        if (view) {
            throw new Problem("--view is for a lesson's story.", "to see a main on the page, run ./workshop up first");
        }
        if (mainAndArguments.stream().limit(2).anyMatch("--help"::equals)
                || mainAndArguments.get(0).equals("-h")) {
            new CommandLine(this).usage(System.out, CommandLine.Help.Ansi.OFF);
            System.out.println(
                    "The mains of " + lesson.name() + ": " + names(lesson) + ". Its README has their arguments.");
            return 0;
        }
        String typed = mainAndArguments.get(0).strip().replaceFirst("\\.java$", "");
        Compiled main = compile(course, lesson, source(lesson, typed));
        if (!main.hasMain()) {
            throw noSuchMain(lesson, typed);
        }
        return runAsJavaWould(main, mainAndArguments.subList(1, mainAndArguments.size()));
    }

    /** A program lives until its last thread ends, as a consumer does whose main has returned. One that throws fails. */
    private static int runAsJavaWould(Compiled main, List<String> arguments) throws InterruptedException {
        try {
            main.runMain(arguments);
        } catch (Exception e) {
            e.printStackTrace(System.err);
            return 1;
        }
        for (Optional<Thread> thread = otherThread(); thread.isPresent(); thread = otherThread()) {
            thread.get().join();
        }
        return 0;
    }

    private static Optional<Thread> otherThread() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> !thread.isDaemon() && !thread.equals(Thread.currentThread()))
                .findFirst();
    }

    private static int showStory(Course course, Lesson lesson) throws Exception {
        StoryPage page =
                new StoryPage(lesson.number() + " " + lesson.catalogue().title());
        int status = tellStory(course, lesson);
        page.serveUntilQuit();
        return status;
    }

    private static int tellStory(Course course, Lesson lesson) throws Exception {
        int nodes = lesson.catalogue().nodes();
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

    private static Path source(Lesson lesson, String typed) {
        // The catalogue may give the end of the package too, where another class has the same name.
        String name = lesson.catalogue().mains().stream()
                .filter(listed -> simpleName(listed).equalsIgnoreCase(typed))
                .findFirst()
                .orElse(typed);
        return lesson.source(name).orElseThrow(() -> noSuchMain(lesson, typed));
    }

    private static Problem noSuchMain(Lesson lesson, String typed) {
        return new Problem(lesson.name() + " has no main '" + typed + "'.", "run one of " + names(lesson));
    }

    private static String names(Lesson lesson) {
        return String.join(
                ", ", lesson.catalogue().mains().stream().map(Run::simpleName).toList());
    }

    private static String simpleName(String className) {
        return className.substring(className.lastIndexOf('.') + 1);
    }

    private static Compiled compile(Course course, Lesson lesson, Path entry) throws Compiler.Failure {
        return new Compiler(course.root()).compile(entry, List.of(lesson.folder()), List.of(), Map.of());
    }
}
