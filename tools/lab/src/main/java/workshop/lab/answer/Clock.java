package workshop.lab.answer;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/**
 * The time as one answer sees it. A check can hurry it, to see at once what the answer does after 30 seconds of silence.
 *
 * <p>A hurried answer may give up early. So hurry it only where an exception is a right result.
 */
public final class Clock {
    private static final long SHORTEST_STEP = SECONDS.toNanos(1);
    private static final long REAL_PAUSE = 200_000;

    private final AtomicLong skippedNanos = new AtomicLong();
    private final AtomicLong askedMillis = new AtomicLong();
    private final AtomicLong longestPauseNanos = new AtomicLong();
    private final AtomicInteger skips = new AtomicInteger();
    private final AtomicInteger limitsSet = new AtomicInteger();
    private final AtomicInteger timeouts = new AtomicInteger();
    private final AtomicBoolean interruptIsDue = new AtomicBoolean();
    private volatile BooleanSupplier hurried = () -> false;
    private volatile long longestWait = Long.MAX_VALUE;
    private volatile long shortestStep = SHORTEST_STEP;

    /** As {@link #skipPauses}, but the time moves on by no more than each sleep, so that a check can hold it to a limit. */
    public void skipPausesExactly(BooleanSupplier condition) {
        hurry(Long.MAX_VALUE, 0, condition);
    }

    /** While the condition holds, each sleep of the answer ends at once. */
    public void skipPauses(BooleanSupplier condition) {
        hurry(Long.MAX_VALUE, SHORTEST_STEP, condition);
    }

    /** The same, and each wait that has a time limit reaches it after the given time. */
    public void shortenWaits(Duration longest, BooleanSupplier condition) {
        hurry(longest.toNanos(), SHORTEST_STEP, condition);
    }

    private void hurry(long longestNanos, long shortestStepNanos, BooleanSupplier condition) {
        longestWait = longestNanos;
        shortestStep = shortestStepNanos;
        hurried = condition;
    }

    /** The answer's next sleep is interrupted, as when its executor is shut down. */
    public void interruptTheNextSleep() {
        interruptIsDue.set(true);
    }

    /** Also calls off an interrupt that has not come yet. */
    public void stopHurrying() {
        hurried = () -> false;
        interruptIsDue.set(false);
    }

    boolean takeInterrupt() {
        return interruptIsDue.getAndSet(false);
    }

    /** Moves the time on, with no wait. */
    public void advance(Duration time) {
        skippedNanos.addAndGet(time.toNanos());
    }

    /** How many pauses and waits it has cut short. */
    public int skips() {
        return skips.get();
    }

    /** How long those would have taken together. */
    public Duration timeSaved() {
        return Duration.ofMillis(askedMillis.get());
    }

    /** The longest sleep that it has skipped. It shows a back-off that grows past a stated limit. */
    public Duration longestPause() {
        return Duration.ofNanos(longestPauseNanos.get());
    }

    /** Whether the answer has waited so often and so long that it will go on waiting. */
    public boolean hasWaitedLong() {
        return skips() > 3_500
                || (skips() > 100 && askedMillis.get() > Duration.ofMinutes(5).toMillis());
    }

    /** How many waits with a time limit the answer has begun, hurried or not. */
    int limitsSet() {
        return limitsSet.get();
    }

    /** How many of those it has cut short. */
    int timeouts() {
        return timeouts.get();
    }

    long skippedNanos() {
        return skippedNanos.get();
    }

    /** How long a sleep of that many nanoseconds really takes. */
    long pause(long nanos) {
        if (nanos <= 0 || !hurried.getAsBoolean()) {
            return nanos;
        }
        longestPauseNanos.accumulateAndGet(nanos, Math::max);
        skip(nanos);
        LockSupport.parkNanos(REAL_PAUSE);
        return 0;
    }

    /** How long a wait with a limit of that many nanoseconds may really take. */
    long limit(long nanos) {
        limitsSet.incrementAndGet();
        long longest = longestWait;
        if (nanos <= longest || !hurried.getAsBoolean()) {
            return nanos;
        }
        timeouts.incrementAndGet();
        skip(nanos);
        return longest;
    }

    /** Usually at least a second, so that a loop that looks every millisecond soon reaches its deadline too. */
    private void skip(long nanos) {
        skippedNanos.addAndGet(
                Math.max(shortestStep, Math.min(nanos, Duration.ofDays(1).toNanos())));
        askedMillis.addAndGet(Duration.ofNanos(nanos).toMillis());
        skips.incrementAndGet();
    }
}
