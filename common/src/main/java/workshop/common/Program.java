package workshop.common;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The frame around a main: failures in plain words, and a clean stop on Ctrl-C. */
public final class Program {
    private static final CompletableFuture<Boolean> ctrlC = new CompletableFuture<>();
    private static final CompletableFuture<Boolean> finished = new CompletableFuture<>();
    private static final AtomicBoolean finishesOnCtrlC = new AtomicBoolean();

    /** The work of a main. */
    public interface Body {
        void run(Broker broker) throws Exception;
    }

    private Program() {}

    /** Runs the body against {@code RABBITMQ_URL}. On a failure, explains it and exits with status 1. */
    public static void run(Body body) {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            ctrlC.complete(true);
            if (finishesOnCtrlC.get()
                    && !finished.copy().completeOnTimeout(false, 2, SECONDS).join()) {
                System.err.println("Finishing the work in hand, for up to 40 seconds ...");
                finished.completeOnTimeout(true, 40, SECONDS).join();
            }
        }));
        Broker broker = Broker.at("amqp://localhost");
        try {
            broker = Broker.fromEnvironment();
            // A publish, and even a close, can block for as long as an alarm lasts.
            var unused = broker.blocked.thenAccept(
                    reason -> exit(Diagnosis.ofAlarm(reason).getMessage()));
            body.run(broker);
            finished.complete(true);
        } catch (Exception | Error e) {
            exit(Diagnosis.of(e, broker).map(Problem::getMessage).orElseGet(() -> stackTrace(e)));
        }
    }

    /** Waits for Ctrl-C, then lets the consumers finish what they hold. Throws if one of them stops first. */
    public static void awaitCtrlC(Subscription... subscriptions) throws IOException {
        finishesOnCtrlC.set(true);
        Stream<CompletableFuture<Void>> ends = Stream.of(subscriptions).map(Subscription::ended);
        CompletableFuture.anyOf(Stream.concat(Stream.of(ctrlC), ends).toArray(CompletableFuture<?>[]::new))
                .join();
        for (Subscription subscription : subscriptions) {
            subscription.close();
        }
    }

    /** For a main that loops: pauses, and returns false as soon as Ctrl-C is pressed. */
    public static boolean stillRunningAfter(Duration pause) {
        finishesOnCtrlC.set(true);
        return !ctrlC.copy()
                .completeOnTimeout(false, pause.toMillis(), MILLISECONDS)
                .join();
    }

    private static void exit(@Nullable String message) {
        System.err.println(message);
        finished.complete(true);
        System.exit(1);
    }

    private static String stackTrace(Throwable e) {
        StringWriter text = new StringWriter();
        (e instanceof CompletionException && e.getCause() != null ? e.getCause() : e)
                .printStackTrace(new PrintWriter(text));
        return text.toString();
    }
}
