package workshop.lab.answer;

import static workshop.lab.journal.Kind.ACK;
import static workshop.lab.journal.Kind.CONFIRM;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import workshop.lab.Require;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

/** Work that outlasts each time limit of a consumer. The consumer may then do anything but ack the message. */
public final class SlowWork {
    public static final String MESSAGE = "the slow one";

    /** Starts a consumer that runs this work for {@link #MESSAGE}, and sends that message. */
    public interface Start {
        void run(Runnable work) throws Exception;
    }

    private SlowWork() {}

    public static void requireNoAck(Sandbox lab, Clock clock, Start start) throws Exception {
        CompletableFuture<Boolean> isHandedOver = new CompletableFuture<>();
        CompletableFuture<Boolean> testIsOver = new CompletableFuture<>();
        lab.closeLater(() -> testIsOver.complete(true));
        Callable<Boolean> isAcked = () -> !lab.journal().events(ACK.of(MESSAGE)).isEmpty();
        int skips = clock.skips();
        clock.shortenWaits(Duration.ofMillis(50), () -> true);
        start.run(() -> {
            isHandedOver.complete(!isInTheCallback());
            if (isHandedOver.join()) { // otherwise no thread is left to watch the time
                testIsOver.join();
            }
        });
        Wait.upTo(Duration.ofSeconds(5), isHandedOver::isDone);
        boolean hasTimedOut =
                isHandedOver.getNow(false) && Wait.upTo(Duration.ofMillis(150), () -> clock.skips() > skips);
        boolean isLost = hasTimedOut
                && Wait.upTo(Duration.ofSeconds(3), isAcked)
                && lab.journal().events(CONFIRM.of(MESSAGE)).isEmpty();
        clock.stopHurrying();
        Require.refuse(
                isLost,
                "The work on \"%s\" took longer than your time limit, and the message was acknowledged.%n"
                        + "That work can still fail. Ack only after it has returned, however long that takes.",
                MESSAGE);
    }

    /** Whether this thread is inside the client's delivery callback, which then cannot ack meanwhile. */
    public static boolean isInTheCallback() {
        return StackWalker.getInstance()
                .walk(frames -> frames.anyMatch(frame -> frame.getMethodName().equals("handleDelivery")));
    }
}
