package workshop.durability;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.locks.LockSupport;

/** Holds one thread to a steady rate. Idle time earns no credit, so a burst after a pause is paced too. */
public final class Pace {
    private final long gapNanos;
    private long nextTurn = System.nanoTime();

    public Pace(int perSecond) {
        gapNanos = SECONDS.toNanos(1) / perSecond;
    }

    public void awaitTurn() {
        while (nextTurn - System.nanoTime() > 0) {
            LockSupport.parkNanos(nextTurn - System.nanoTime());
        }
        nextTurn = System.nanoTime() + gapNanos;
    }
}
