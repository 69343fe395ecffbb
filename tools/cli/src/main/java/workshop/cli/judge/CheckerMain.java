package workshop.cli.judge;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import workshop.lab.Wait;

/** The JVM that runs learners' code and owns its servers. It ends when its input does. {@link Checker} drives it. */
final class CheckerMain {
    /** Starts the lines that are for the Checker. Every other line is the learner's own output. */
    static final String MARK = "\1workshop\t";

    private static final PrintStream out =
            new PrintStream(new FileOutputStream(FileDescriptor.out), /* autoFlush= */ true, UTF_8);

    private CheckerMain() {}

    /** Each line of input has, separated by tabs: a title, a file for the replay or nothing, a class, its class path. */
    public static void main(String[] args) throws IOException {
        System.setOut(out);
        System.setErr(out);
        TestRun.bootInBackground(Integer.parseInt(args[0]));
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String request; (request = requests.readLine()) != null; ) {
            List<String> parts = List.of(request.split("\t", -1));
            Compiled check = new Compiled(
                    parts.get(2), parts.stream().skip(3).map(Path::of).toList());
            new Thread(() -> run(check, parts.get(0), parts.get(1)), "check").start();
        }
        System.exit(0);
    }

    private static void run(Compiled check, String title, String replayFile) {
        CheckReplay replay = new CheckReplay();
        Verdict verdict;
        try {
            verdict = TestRun.of(check);
            if (verdict.kind().exitStatus == 1 && !replayFile.isEmpty()) {
                replay.save(title, verdict, Path.of(replayFile));
            }
        } catch (OutOfMemoryError e) {
            verdict = new Verdict(Verdict.Kind.CRASHED, "It ran out of memory.");
        } catch (IOException | ClassNotFoundException | RuntimeException e) {
            verdict = new Verdict(Verdict.Kind.COULD_NOT_RUN, e.toString());
        }
        reply(verdict.kind() + "\t" + verdict.message().replaceAll("\\R", "\2"));
        reply(Boolean.toString(
                Wait.upTo(Duration.ofSeconds(1), Duration.ofMillis(20), CheckerMain::nothingIsLeftRunning)));
    }

    /** False while a thread still runs the lesson's code or holds a connection: that could spoil the next check. */
    private static boolean nothingIsLeftRunning() {
        return Thread.getAllStackTraces().entrySet().stream().noneMatch(CheckerMain::isLeftRunning);
    }

    private static boolean isLeftRunning(Map.Entry<Thread, StackTraceElement[]> thread) {
        return thread.getKey().getName().startsWith("AMQP Connection")
                || Stream.of(thread.getValue()).anyMatch(frame -> Compiled.LOADER.equals(frame.getClassLoaderName()));
    }

    private static void reply(String text) {
        out.println(MARK + text);
    }
}
