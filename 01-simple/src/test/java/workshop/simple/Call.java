package workshop.simple;

import static org.assertj.core.api.Assertions.catchThrowable;

import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import workshop.lab.Sandbox;

/** One call of an answer, on a thread of its own, so that the check can act while it runs. */
final class Call {
    interface Job {
        void run() throws Exception;
    }

    private final CompletableFuture<Optional<Throwable>> thrown = new CompletableFuture<>();
    private final Thread thread;

    Call(Sandbox lab, Job job) {
        thread = new Thread(() -> thrown.complete(Optional.ofNullable(catchThrowable(job::run))), "answer");
        thread.setDaemon(true);
        lab.closeLater(thread::interrupt);
    }

    Call start() {
        thread.start();
        return this;
    }

    boolean isDone() {
        return thrown.isDone();
    }

    boolean hasReturned() {
        return isDone() && thrown.join().isEmpty();
    }

    /** Whether it waits for something to happen. A sleep waits only for the clock, and does not count. */
    boolean isWaiting() {
        return Set.of(Thread.State.WAITING, Thread.State.TIMED_WAITING).contains(thread.getState())
                && Stream.of(thread.getStackTrace())
                        .noneMatch(frame -> frame.getMethodName().startsWith("sleep"));
    }

    /** Throws what the answer has thrown, if anything. */
    void passOnFailure() throws Exception {
        Throwable failure = thrown.getNow(Optional.empty()).orElse(null);
        if (failure instanceof Error error) {
            throw error;
        } else if (failure instanceof Exception exception) {
            throw exception;
        }
    }
}
