package workshop.durability.checking;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static workshop.lab.journal.Kind.NACK;

import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import workshop.lab.Link;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.lab.answer.Clock;

/** A call of an answer on a thread of its own, so that a check can cause faults while it waits. */
public final class Call {
    /** How long a call may take once nothing is in its way. */
    public static final Duration LIMIT = Duration.ofSeconds(20);
    /** No call has this much to compute, so one that has used it waits in a busy loop. */
    private static final Duration BUSY_LOOP = Duration.ofSeconds(1);

    private static final int LOOKS_AT_REST = 60;

    private final FutureTask<Throwable> result;
    private final Thread thread;

    private Call(Sandbox lab, ThrowingCallable job) {
        result = new FutureTask<>(() -> catchThrowable(job));
        thread = new Thread(result, "answer");
        thread.setDaemon(true);
        lab.closeLater(() -> result.cancel(/* mayInterruptIfRunning= */ true));
    }

    public static Call start(Sandbox lab, ThrowingCallable job) {
        Call call = new Call(lab, job);
        call.thread.start();
        return call;
    }

    /** The same, but each nack arrives only once the call waits. The client can miss one that comes as a wait starts. */
    public static Call startWithLateNacks(Sandbox lab, Link link, ThrowingCallable job) {
        Call call = new Call(lab, job);
        call.holdNextNack(link);
        call.thread.start();
        return call;
    }

    public boolean isDone() {
        return result.isDone();
    }

    @SuppressWarnings("deprecation") // Java 17 has no threadId()
    public boolean isWaiting() {
        Thread.State state = thread.getState();
        return state == Thread.State.WAITING
                || state == Thread.State.TIMED_WAITING
                || ManagementFactory.getThreadMXBean().getThreadCpuTime(thread.getId()) > BUSY_LOOP.toNanos();
    }

    /** Holds up the caller, such as a link in a trap, until this call waits or has ended. */
    public void awaitRest() {
        Wait.upTo(LIMIT, Duration.ofMillis(1), () -> isDone() || isWaiting());
    }

    /** As an executor does when it is shut down. */
    public void interrupt() {
        thread.interrupt();
    }

    /** Waits until the call has ended, or has shown that it waits for as long as it takes. */
    public void awaitEndOrLongWait(Clock clock) {
        AtomicInteger skipsBefore = new AtomicInteger();
        AtomicInteger looks = new AtomicInteger();
        Wait.upTo(LIMIT, () -> {
            int skips = clock.skips();
            if (skipsBefore.getAndSet(skips) != skips || !isWaiting()) {
                looks.set(0);
            }
            return isDone() || clock.hasWaitedLong() || looks.incrementAndGet() > LOOKS_AT_REST;
        });
    }

    /** What the call threw, or null if it returned. If it does neither in time, the check fails with that sentence. */
    public Throwable failure(String ifStuck) throws Exception {
        assertThat(Wait.upTo(LIMIT, Duration.ofMillis(1), this::isDone))
                .withFailMessage("%s%nThe time limit is %d seconds.", ifStuck, LIMIT.toSeconds())
                .isTrue();
        return result.get();
    }

    /** The same for a call that must return: this throws what it threw. */
    public void finish(String ifStuck) throws Exception {
        Throwable failure = failure(ifStuck);
        if (failure instanceof Error error) {
            throw error;
        } else if (failure != null) {
            throw (Exception) failure;
        }
    }

    private void holdNextNack(Link link) {
        link.before(NACK, () -> {
            awaitRest();
            if (!isDone()) {
                holdNextNack(link);
            }
        });
    }
}
