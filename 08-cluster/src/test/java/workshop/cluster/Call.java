package workshop.cluster;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

/** A call to an answer, on a thread of its own, so that a check can watch it and hold it to a time limit. */
final class Call<T> {
    private final CompletableFuture<T> outcome = new CompletableFuture<>();

    Call(Sandbox lab, Callable<T> code) {
        Thread thread = new Thread(() -> run(code), "answer");
        thread.setDaemon(true);
        lab.closeLater(thread::interrupt);
        thread.start();
    }

    boolean hasEnded() {
        return outcome.isDone();
    }

    boolean endsWithin(Duration limit) {
        return Wait.upTo(limit, this::hasEnded);
    }

    boolean hasReturned() {
        return outcome.isDone() && !outcome.isCompletedExceptionally();
    }

    /** What the call returned. */
    T result() {
        return outcome.join();
    }

    /** What the call threw, or null if it returned. */
    Throwable thrown() {
        return outcome.handle((result, thrown) -> thrown).join();
    }

    private void run(Callable<T> code) {
        try {
            outcome.complete(code.call());
        } catch (Throwable e) {
            outcome.completeExceptionally(e);
        }
    }
}
