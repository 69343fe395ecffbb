package workshop.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import workshop.cli.course.Course;
import workshop.cli.course.Exercise;
import workshop.cli.course.Lesson;
import workshop.cli.course.TextFiles;
import workshop.cli.judge.ClassPath;
import workshop.cli.judge.Compiled;
import workshop.cli.judge.Compiler;
import workshop.common.Problem;
import workshop.lab.server.Os;
import workshop.lab.server.Shutdown;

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
            return story(course, lesson, view || !mainAndArguments.isEmpty());
        }
        if (view) {
            throw new Problem(
                    "--view is for a lesson's story.", "to see a main on the page, run " + Os.LAUNCHER + " up first");
        }
        if (mainAndArguments.stream().limit(2).anyMatch("--help"::equals)
                || mainAndArguments.get(0).equals("-h")) {
            new CommandLine(this).usage(System.out, CommandLine.Help.Ansi.OFF);
            System.out.println(
                    "The mains of " + lesson.name() + ": " + names(lesson) + ". Its README has their arguments.");
            return 0;
        }
        String typed = mainAndArguments.get(0).strip().replaceFirst("\\.java$", "");
        Path source = source(lesson, typed);
        List<String> arguments = mainAndArguments.subList(1, mainAndArguments.size());
        ClassPath libraries = ClassPath.forMains(course, lesson);
        Compiled main = new Compiler(course.root(), libraries).compile(source, lesson, ownClasses(lesson, source));
        if (!main.hasMain(libraries)) {
            throw noSuchMain(lesson, typed);
        }
        if (lesson.catalogue().ownLibraries()) {
            List<String> command =
                    libraries.between(main.classPath(), List.of()).javaCommand();
            command.add(main.className());
            command.addAll(arguments);
            return handOverTo(command);
        }
        return runAsJavaWould(main, arguments);
    }

    private static int story(Course course, Lesson lesson, boolean onThePage) throws Exception {
        if (lesson.catalogue().project() && !lesson.hasStory()) {
            throw new Problem(
                    lesson.name() + " has no story: the program is yours to write.",
                    "read " + lesson.name() + "/README.md, then " + Os.LAUNCHER + " watch " + lesson.number());
        }
        if (!lesson.catalogue().ownLibraries()) {
            return Story.tell(course, lesson, onThePage);
        }
        List<String> command = ClassPath.forTests(course, lesson).javaCommand();
        command.addAll(List.of(
                "-Dworkshop.root=" + course.root(), Story.class.getName(), lesson.name(), Boolean.toString(onThePage)));
        return handOverTo(command);
    }

    /** Gives another JVM this one's terminal and pipes, and waits for it, also after Ctrl-C. */
    private static int handOverTo(List<String> command) throws IOException, InterruptedException {
        Process jvm = Os.start(new ProcessBuilder(command).inheritIO());
        Shutdown.add(() -> {
            if (jvm.supportsNormalTermination()) { // not on Windows, where Ctrl-C has reached it already
                jvm.destroy();
            }
            jvm.onExit().join();
        });
        return jvm.waitFor();
    }

    /** A program lives until its last thread ends, as a consumer does whose main has returned. One that throws fails. */
    private static int runAsJavaWould(Compiled main, List<String> arguments) throws InterruptedException {
        try {
            main.runMain(arguments);
        } catch (Exception e) {
            endTraceAtMain(e, main.className());
            e.printStackTrace(System.err);
            return 1;
        }
        for (Optional<Thread> thread = otherThread(); thread.isPresent(); thread = otherThread()) {
            thread.get().join();
        }
        return 0;
    }

    /** The frames below the main are this command's, and would bury the cause. */
    private static void endTraceAtMain(Throwable failure, String mainClass) {
        StackTraceElement[] frames = failure.getStackTrace();
        int kept =
                Stream.of(frames).map(StackTraceElement::getClassName).toList().lastIndexOf(mainClass) + 1;
        if (kept > 0 && kept < frames.length) {
            failure.setStackTrace(Arrays.copyOf(frames, kept));
            Stream.concat(Stream.ofNullable(failure.getCause()), Stream.of(failure.getSuppressed()))
                    .forEach(inner -> endTraceAtMain(inner, mainClass));
        }
    }

    private static Optional<Thread> otherThread() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> !thread.isDaemon() && !thread.equals(Thread.currentThread()))
                .findFirst();
    }

    private static Path source(Lesson lesson, String typed) {
        Exercise first = lesson.exercises().get(0);
        if (first.isStage() && first.className().equalsIgnoreCase(typed)) {
            return first.file();
        }
        // The catalogue may give the end of the package too, where another class has the same name.
        String name = lesson.catalogue().mains().stream()
                .filter(listed -> simpleName(listed).equalsIgnoreCase(typed))
                .findFirst()
                .orElse(typed);
        return lesson.source(name).orElseThrow(() -> noSuchMain(lesson, typed));
    }

    /** For a project's own main, the classes beside it. */
    private static Map<Path, String> ownClasses(Lesson lesson, Path main) {
        return TextFiles.sources(main.equals(lesson.exercises().get(0).file()) ? lesson.helperClasses() : List.of());
    }

    private static Problem noSuchMain(Lesson lesson, String typed) {
        return new Problem(
                lesson.name() + " has no main '" + typed + "'.",
                lesson.catalogue().mains().isEmpty() ? "see its README" : "run one of " + names(lesson));
    }

    private static String names(Lesson lesson) {
        return String.join(
                ", ", lesson.catalogue().mains().stream().map(Run::simpleName).toList());
    }

    private static String simpleName(String className) {
        return className.substring(className.lastIndexOf('.') + 1);
    }
}
