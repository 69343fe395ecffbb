package workshop.common;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The frame around a small main: failures in plain words, and a clean stop on Ctrl-C. A service does not call it. */
public final class Program {
    /** What the reader types to start the workshop command. Git Bash, which sets MSYSTEM, runs the shell script. */
    private static final String LAUNCHER =
            File.separatorChar == '\\' && System.getenv("MSYSTEM") == null ? ".\\workshop.cmd" : "./workshop";

    private static final CompletableFuture<Boolean> ctrlC = new CompletableFuture<>();
    private static final CompletableFuture<Boolean> finished = new CompletableFuture<>();
    private static volatile boolean runsUntilCtrlC;

    /** The work of a main. */
    public interface Body {
        void run(Broker broker) throws Exception;
    }

    private Program() {}

    /** Runs the body against {@code RABBITMQ_URL}. On a failure, explains it and exits with status 1. */
    public static void run(Body body) {
        System.setOut(haltingWhenClosed(System.out));
        Broker broker = Broker.at("amqp://localhost");
        try {
            broker = Broker.fromEnvironment();
            watch(broker);
            Settings settings = broker.settings;
            Runtime.getRuntime().addShutdownHook(new Thread(() -> letTheMainFinish(settings)));
            body.run(broker);
            finished.complete(true);
        } catch (Exception | Error e) {
            exit(e, broker);
        }
    }

    private static void letTheMainFinish(Settings settings) {
        ctrlC.complete(true);
        // A consumer can be at work a moment before its main gets to awaitCtrlC.
        boolean stillBusy = (runsUntilCtrlC || settings.hasConsumer)
                && !finished.copy().completeOnTimeout(false, 1, SECONDS).join();
        if (stillBusy && runsUntilCtrlC) {
            System.err.println("Finishing the work in hand, for up to 40 seconds. The rest stays queued ...");
            finished.completeOnTimeout(true, 40, SECONDS).join();
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private static void watch(Broker broker) {
        broker.settings.fatal.thenAcceptAsync(failure -> exit(failure, broker));
        broker.settings.blocked.thenAccept(reason -> {
            Problem alarm = new Problem(
                    "RabbitMQ is blocking publishers because of an alarm (" + reason + "). It confirms nothing.",
                    "free memory or disk on the broker, or drain its queues; the management UI shows the alarm");
            if (runsUntilCtrlC) {
                System.err.println(alarm.getMessage());
            } else {
                exit(alarm, broker); // a publish, and even a close, can block for as long as an alarm lasts
            }
        });
    }

    /** Waits for Ctrl-C, then lets the consumers finish the work in hand. Throws if one of them stops first. */
    public static void awaitCtrlC(Subscription... subscriptions) throws IOException {
        runsUntilCtrlC = true;
        Stream<CompletableFuture<Void>> ends = Stream.of(subscriptions).map(Subscription::ended);
        CompletableFuture.anyOf(Stream.concat(Stream.of(ctrlC), ends).toArray(CompletableFuture<?>[]::new))
                .join();
        for (Subscription subscription : subscriptions) {
            subscription.close();
        }
    }

    /** For a main that loops: pauses, and returns false as soon as Ctrl-C is pressed. */
    public static boolean stillRunningAfter(Duration pause) {
        runsUntilCtrlC = true;
        return !ctrlC.copy()
                .completeOnTimeout(false, pause.toMillis(), MILLISECONDS)
                .join();
    }

    /** Printing is these mains' work, and Java hides its failure. As in {@code Drain | head}, it must end them at once. */
    private static PrintStream haltingWhenClosed(PrintStream console) {
        return new PrintStream(console, /* autoFlush= */ true) {
            @Override
            public void println(@Nullable String line) {
                console.println(line);
                if (console.checkError()) {
                    System.err.println("Nothing takes the output any more. Stopping, so that no message is used up.");
                    Runtime.getRuntime().halt(1);
                }
            }
        };
    }

    /** Synchronized, so that only the first failure is reported. */
    private static synchronized void exit(Throwable failure, Broker broker) {
        Diagnosis.of(failure, broker)
                .map(problem -> withWorkshopAdvice(String.valueOf(problem.getMessage())))
                .ifPresentOrElse(System.err::println, failure::printStackTrace);
        finished.complete(true);
        System.exit(1);
    }

    /** Adds the command that takes the next step. */
    private static String withWorkshopAdvice(String problem) {
        Matcher clash =
                Pattern.compile("other settings.*?'(lesson(\\d\\d)\\.[^']*)'").matcher(problem);
        if (!clash.find()) {
            return problem
                    + (problem.matches("(?s)No (RabbitMQ|Redis) answers.*") ? " (" + LAUNCHER + " up starts one)" : "");
        } else if (clash.group(1).matches("lesson02.failed|lesson05.orders")) {
            return problem + " (if an earlier version declared it, " + LAUNCHER
                    + " migrate mends it and keeps its messages)";
        }
        return problem + " (" + LAUNCHER + " reset " + clash.group(2)
                + " deletes that lesson's queues, with their messages)";
    }
}
