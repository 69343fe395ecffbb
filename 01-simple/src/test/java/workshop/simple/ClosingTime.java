package workshop.simple;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import workshop.lab.answer.Clock;

/** The end of a day that is longer than any timeout. It also notes how the answer waits for it. */
final class ClosingTime extends CountDownLatch {
    /** The first timed waits run out at once: at least this many, and all that come within {@link #RUSH_NANOS}. */
    private static final int RUSHED_WAITS = 100;

    private static final long RUSH_NANOS = TimeUnit.MILLISECONDS.toNanos(40);
    private static final long NO_PAUSE_NANOS = TimeUnit.MICROSECONDS.toNanos(100);
    private static final int BUSY_LOOP = 1_000;
    /** For an answer that works out a deadline of its own. */
    private static final Duration YEARS = Duration.ofDays(1_000);

    private final Clock clock;
    private final AtomicLong looks = new AtomicLong();
    private final AtomicLong looksWithNoPause = new AtomicLong();
    private final AtomicLong timeouts = new AtomicLong();
    private final AtomicLong interruptedWaits = new AtomicLong();
    private volatile long lastLook;
    private volatile long rushEnds;
    private volatile boolean isAwaited;
    private volatile boolean wasSeen;

    ClosingTime(Clock clock) {
        super(1);
        this.clock = clock;
    }

    @Override
    public void await() throws InterruptedException {
        countIfInterrupted();
        isAwaited = true;
        super.await();
        wasSeen = true;
    }

    @Override
    public boolean await(long timeout, TimeUnit unit) throws InterruptedException {
        countIfInterrupted();
        if (unit.toMillis(timeout) <= 0) {
            return getCount() == 0;
        }
        if (timeouts.get() == 0) {
            rushEnds = System.nanoTime() + RUSH_NANOS;
        }
        boolean inTheRush = timeouts.get() < RUSHED_WAITS || System.nanoTime() - rushEnds < 0;
        if (inTheRush && unit.toDays(timeout) <= 365) {
            if (timeouts.incrementAndGet() == 1) {
                clock.advance(YEARS);
            }
            return seen(super.getCount() == 0);
        }
        isAwaited = true;
        return seen(super.await(timeout, unit));
    }

    @Override
    public long getCount() {
        long now = System.nanoTime();
        if (looks.getAndIncrement() > 0 && now - lastLook < NO_PAUSE_NANOS) {
            looksWithNoPause.incrementAndGet();
        }
        lastLook = now;
        if (looks.get() == 1) {
            clock.advance(YEARS);
        }
        return seen(super.getCount() == 0) ? 0 : 1;
    }

    /** Whether the answer has settled down to wait for it, or keeps looking at it. */
    boolean isWatched() {
        return isAwaited || (timeouts.get() == 0 && looks.get() > 0);
    }

    boolean hasTimedOut() {
        return timeouts.get() > 0;
    }

    boolean isPolledWithNoPause() {
        return timeouts.get() == 0 && looksWithNoPause.get() > BUSY_LOOP;
    }

    /** A wait on a thread that is still marked as interrupted throws at once. */
    boolean isAwaitedInVain() {
        return interruptedWaits.get() > BUSY_LOOP;
    }

    /** Whether the answer has learned that it has come. */
    boolean wasSeen() {
        return wasSeen;
    }

    private void countIfInterrupted() {
        if (Thread.currentThread().isInterrupted()) {
            interruptedWaits.incrementAndGet();
        }
    }

    private boolean seen(boolean hasCome) {
        if (hasCome) {
            wasSeen = true;
        }
        return hasCome;
    }
}
