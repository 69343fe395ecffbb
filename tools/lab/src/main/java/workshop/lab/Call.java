package workshop.lab;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One call of an answer, on a thread of its own, so that a check can act while it runs and hold it to a time limit. */
public final class Call<T> {
    /** A call that has no result. */
    public interface Job {
        void run() throws Exception;
    }

    private final CompletableFuture<T> outcome = new CompletableFuture<>();
    private final Thread thread;

    private Call(Sandbox lab, Callable<T> code) {
        thread = new Thread(() -> run(code), "answer");
        thread.setDaemon(true);
        lab.closeLater(thread::interrupt);
    }

    /** It is not started yet, so that a trap can be set that refers to it. */
    public static Call<Boolean> of(Sandbox lab, Job job) {
        return new Call<>(lab, () -> {
            job.run();
            return true;
        });
    }

    public static <T> Call<T> started(Sandbox lab, Callable<T> code) {
        return new Call<>(lab, code).start();
    }

    public Call<T> start() {
        thread.start();
        return this;
    }

    public Thread thread() {
        return thread;
    }

    public boolean isDone() {
        return outcome.isDone();
    }

    public boolean endsWithin(Duration limit) {
        return Wait.upTo(limit, Duration.ofMillis(1), this::isDone);
    }

    public boolean hasReturned() {
        return outcome.isDone() && !outcome.isCompletedExceptionally();
    }

    /** Whether it waits for something to happen, or sleeps. */
    public boolean isAtRest() {
        Thread.State state = thread.getState();
        return state == Thread.State.WAITING || state == Thread.State.TIMED_WAITING;
    }

    /** The same, but a sleep waits only for the clock, and does not count. */
    public boolean isWaiting() {
        return isAtRest()
                && Stream.of(thread.getStackTrace())
                        .noneMatch(frame -> frame.getMethodName().startsWith("sleep"));
    }

    /** Waits for the end. Only for a call that returns. */
    public T result() {
        return outcome.join();
    }

    /** Waits for the end. Null if the call has returned. */
    public @Nullable Throwable thrown() {
        return outcome.handle((result, thrown) -> thrown).join();
    }

    /** Throws what the call has thrown so far, if anything. */
    public void passOnFailure() throws Exception {
        Throwable failure = isDone() ? thrown() : null;
        if (failure instanceof Error error) {
            throw error;
        } else if (failure instanceof Exception exception) {
            throw exception;
        }
    }

    private void run(Callable<T> code) {
        try {
            outcome.complete(code.call());
        } catch (Throwable e) {
            outcome.completeExceptionally(e);
        }
    }
}
