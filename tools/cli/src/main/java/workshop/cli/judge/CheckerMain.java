package workshop.cli.judge;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.Stream;
import workshop.cli.course.Servers;
import workshop.cli.judge.Verdict.Kind;
import workshop.lab.Lab;
import workshop.lab.Wait;
import workshop.lab.answer.Options;

/** The JVM that runs learners' code and owns its servers. It ends when its input does. {@link Checker} drives it. */
final class CheckerMain {
    /** Starts the lines that are for the Checker. Every other line is the learner's own output. */
    static final String MARK = "\1workshop\t";
    /** The servers are up, and the check begins. */
    static final String BEGUN = "begun";
    /** Some code has called {@code System.exit}. An exit status cannot tell that from a signal. */
    static final String EXIT_CALLED = "exit";

    private static final Verdict FLOOD = new Verdict(Kind.CRASHED, "It prints without end. Is there an endless loop?");
    private static final PrintStream out =
            new PrintStream(new FileOutputStream(FileDescriptor.err), /* autoFlush= */ true, UTF_8);
    private static final Map<Servers, Boot> boots = new ConcurrentHashMap<>();

    private CheckerMain() {}

    /** The argument names the first check's servers. Each line of input is a {@link Request}. */
    public static void main(String[] args) throws IOException {
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        System.setIn(InputStream.nullInputStream()); // so that no answer reads or closes the requests
        printTo(out);
        Runtime.getRuntime().addShutdownHook(new Thread(CheckerMain::reportCallOfExit));
        boots.put(Servers.decode(args[0]), new Boot(Servers.decode(args[0])));
        for (String line; (line = requests.readLine()) != null; ) {
            Request request = Request.decode(line);
            new Thread(() -> run(request), "check").start();
        }
        System.exit(0);
    }

    private static void run(Request request) {
        AtomicBoolean answered = new AtomicBoolean();
        Consumer<Verdict> answerOnce = verdict -> {
            if (!answered.getAndSet(true)) {
                answer(verdict);
            }
        };
        Optional<Verdict> noServers =
                boots.computeIfAbsent(request.servers(), Boot::new).awaitFailure();
        if (noServers.isEmpty()) {
            printTo(new PrintStream(new AnswerOutput(out, () -> answerOnce.accept(FLOOD)), true, UTF_8) {
                @Override
                public void close() {}
            });
            reply(BEGUN);
        }
        answerOnce.accept(noServers.orElseGet(() -> judge(request)));
    }

    private static Verdict judge(Request request) {
        Options.setEarlierStagesPassed(request.earlierStagesPassed());
        try {
            CheckReplay replay = new CheckReplay();
            Verdict verdict = TestRun.of(request.check());
            if (verdict.kind().exitStatus == 1 && !request.replayFile().isEmpty()) {
                replay.save(request.title(), verdict, Path.of(request.replayFile()));
            }
            return verdict;
        } catch (OutOfMemoryError e) {
            return new Verdict(Kind.CRASHED, "It ran out of memory.");
        } catch (IOException | ClassNotFoundException | RuntimeException | LinkageError e) {
            return new Verdict(Kind.COULD_NOT_RUN, e.toString());
        }
    }

    /** Sends the verdict, and then whether this JVM can take another check. */
    private static void answer(Verdict verdict) {
        reply(verdict.kind() + "\t" + verdict.message().replaceAll("\\R", "\2"));
        boolean reusable = !verdict.equals(FLOOD)
                && verdict.kind() != Kind.COULD_NOT_RUN
                && Wait.upTo(Duration.ofSeconds(1), Duration.ofMillis(20), CheckerMain::nothingIsLeftRunning);
        if (reusable) {
            Lab.prepareNextTest(); // while the learner reads the verdict
        }
        reply(Boolean.toString(reusable));
    }

    /** False while a thread still runs the lesson's code or holds a connection: that could spoil the next check. */
    private static boolean nothingIsLeftRunning() {
        return Thread.getAllStackTraces().entrySet().stream().noneMatch(CheckerMain::isLeftRunning);
    }

    private static boolean isLeftRunning(Map.Entry<Thread, StackTraceElement[]> thread) {
        return thread.getKey().getName().startsWith("AMQP Connection")
                || Stream.of(thread.getValue()).anyMatch(frame -> Compiled.LOADER.equals(frame.getClassLoaderName()));
    }

    private static void reportCallOfExit() {
        if (Thread.getAllStackTraces().values().stream()
                .flatMap(Stream::of)
                .anyMatch(frame -> frame.getClassName().equals("java.lang.Runtime")
                        && frame.getMethodName().equals("exit"))) {
            reply(EXIT_CALLED);
        }
    }

    private static void printTo(PrintStream stream) {
        System.setOut(stream);
        System.setErr(stream);
    }

    private static void reply(String text) {
        out.println(MARK + text);
    }
}
