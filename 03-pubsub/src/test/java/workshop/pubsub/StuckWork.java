package workshop.pubsub;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import workshop.lab.Sandbox;
import workshop.lab.answer.SlowWork;

/** A handler's work that never gets past one event, so that the check can crash the program there. */
final class StuckWork implements Consumer<String> {
    private final String event;
    private final CompletableFuture<Boolean> beganInTheCallback = new CompletableFuture<>();
    private final CompletableFuture<Boolean> testIsOver = new CompletableFuture<>();

    StuckWork(Sandbox lab, String event) {
        this.event = event;
        lab.closeLater(() -> testIsOver.complete(true));
    }

    @Override
    public void accept(String given) {
        if (given.equals(event)) {
            beganInTheCallback.complete(SlowWork.isInTheCallback());
            testIsOver.join();
            throw new AssertionError("This thread belongs to a program that has crashed.");
        }
    }

    boolean hasBegun() {
        return beganInTheCallback.isDone();
    }

    /** If the work runs on another thread, the callback is still free to ack. */
    Duration timeForAnEarlyAck() {
        return Duration.ofMillis(beganInTheCallback.getNow(true) ? 10 : 1_000);
    }
}
