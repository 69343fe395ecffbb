package workshop.cli;

import java.util.Map;
import java.util.Optional;
import workshop.cli.course.Course;
import workshop.cli.course.Lesson;
import workshop.cli.judge.Boot;
import workshop.cli.judge.ClassPath;
import workshop.cli.judge.Compiled;
import workshop.cli.judge.Compiler;
import workshop.cli.judge.TestRun;
import workshop.cli.judge.Verdict;
import workshop.common.Problem;
import workshop.lab.Narration;
import workshop.lab.server.Os;

/** Tells a lesson's story in this JVM, on private servers. */
final class Story {
    private Story() {}

    /** For a lesson that needs a JVM with its own libraries. Takes its name, and whether to play it on the page. */
    public static void main(String[] args) throws Exception {
        try {
            Course course = Course.find();
            System.exit(tell(course, course.lesson(args[0]), Boolean.parseBoolean(args[1])));
        } catch (Problem | Compiler.Failure e) {
            System.err.println(e.getMessage());
            System.exit(Verdict.Kind.COULD_NOT_RUN.exitStatus);
        }
    }

    /** Returns the exit status. */
    static int tell(Course course, Lesson lesson, boolean onThePage) throws Exception {
        if (!onThePage) {
            return tell(course, lesson);
        }
        StoryPage page =
                new StoryPage(lesson.number() + " " + lesson.catalogue().title());
        int status = tell(course, lesson);
        page.serveUntilQuit();
        return status;
    }

    private static int tell(Course course, Lesson lesson) throws Exception {
        Terminal.progress("Starting " + lesson.catalogue().servers());
        Boot servers = new Boot(lesson.catalogue().servers());
        Compiled story = new Compiler(course.root(), ClassPath.ofCommand()).compile(lesson.story(), lesson, Map.of());
        Narration.turnOn(Terminal.COLOUR);
        Optional<Verdict> noServers = servers.awaitFailure();
        Verdict verdict = noServers.isPresent() ? noServers.get() : TestRun.of(story);
        if (verdict.isSolved()) {
            System.out.println(Terminal.faint(
                    "\nNext: read " + lesson.name() + "/README.md, then " + Os.LAUNCHER + " watch " + lesson.number()));
        } else {
            System.err.println(verdict.message());
        }
        return verdict.kind().exitStatus;
    }
}
