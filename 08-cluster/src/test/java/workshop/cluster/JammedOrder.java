package workshop.cluster;

import java.time.Duration;

/**
 * An order of exercise 08.4 that fails three times, and for as long as further tries come at once. Then it works, so
 * that the check need not sit through every pause of a patient answer.
 */
final class JammedOrder {
    private static final int LEAST_FAILURES = 3;
    private static final Duration LEAST_TIME = Duration.ofMillis(50);

    private final String text;
    private long firstTry;
    private int tries;
    private boolean packed;

    JammedOrder(String text) {
        this.text = text;
    }

    synchronized void pack() {
        if (tries++ == 0) {
            firstTry = System.nanoTime();
        }
        if (tries <= LEAST_FAILURES || System.nanoTime() - firstTry < LEAST_TIME.toNanos()) {
            throw new IllegalStateException("The check jams the packing machine, to see that no order is lost");
        }
        packed = true;
    }

    String text() {
        return text;
    }

    synchronized int tries() {
        return tries;
    }

    synchronized boolean isPacked() {
        return packed;
    }
}
