package workshop.payments.trial;

import java.lang.management.ManagementFactory;
import java.lang.management.OperatingSystemMXBean;
import java.time.Duration;

/**
 * When to give up on a service that shows no sign of a mistake, and none of progress. Each limit is longer than the one in
 * the README, and grows with the load on the machine.
 */
final class Patience {
    static final Duration AT_WORK = Duration.ofSeconds(7);
    static final Duration AT_START = Duration.ofSeconds(35);
    static final Duration IN_A_STORM = Duration.ofSeconds(30);

    /** However busy the service is, one step ends after this many times its limit. */
    private static final int LONGEST_STEP = 4;

    private volatile long lastSign = System.nanoTime();

    void sawActivity() {
        lastSign = System.nanoTime();
    }

    boolean isOver(long stepBegan, Duration limit) {
        long now = System.nanoTime();
        long waited = Math.max(now - Math.max(lastSign, stepBegan), (now - stepBegan) / LONGEST_STEP);
        return waited > limit.toNanos() && waited > limit.toNanos() * overload();
    }

    /** From 1 to 8: how many programs want each processor. Windows does not say, so there it is 1. */
    static double overload() {
        OperatingSystemMXBean system = ManagementFactory.getOperatingSystemMXBean();
        return Math.max(1, Math.min(8, system.getSystemLoadAverage() / system.getAvailableProcessors()));
    }
}
