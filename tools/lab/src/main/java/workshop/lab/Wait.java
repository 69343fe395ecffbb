package workshop.lab;

import java.time.Duration;
import java.util.concurrent.Callable;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.awaitility.core.ConditionTimeoutException;
import org.awaitility.core.ThrowingRunnable;

/** Waits for a condition, and looks at it every few milliseconds until a deadline. */
public final class Wait {
    private static final Duration DEADLINE = Duration.ofSeconds(45);
    private static final Duration POLL = Duration.ofMillis(5);

    /** Most conditions come true within a round trip or two, and a check waits dozens of times in a row. */
    private static final int QUICK_LOOKS = 10;

    private static final Duration QUICK_POLL = Duration.ofMillis(1);

    private Wait() {}

    /** Fails the test, naming what it waited for, if that does not come true. */
    public static void until(String what, Callable<Boolean> condition) {
        if (!upTo(DEADLINE, condition)) {
            throw new AssertionError("Gave up waiting until " + what + ".");
        }
    }

    /** Repeats an assertion until it holds. */
    public static void untilAsserted(ThrowingRunnable assertion) {
        await(DEADLINE, POLL.multipliedBy(5)).untilAsserted(assertion);
    }

    /** Says whether the condition came true in time. For a check that writes its own failure message. */
    public static boolean upTo(Duration limit, Callable<Boolean> condition) {
        return upTo(limit, POLL, condition);
    }

    public static boolean upTo(Duration limit, Duration poll, Callable<Boolean> condition) {
        try {
            await(limit, poll).until(condition);
            return true;
        } catch (ConditionTimeoutException e) {
            return false;
        }
    }

    private static ConditionFactory await(Duration limit, Duration poll) {
        return Awaitility.await()
                .atMost(limit)
                .pollDelay(Duration.ZERO)
                .pollInterval((looks, previous) -> looks <= QUICK_LOOKS ? QUICK_POLL : poll)
                .pollInSameThread()
                .dontCatchUncaughtExceptions();
    }
}
