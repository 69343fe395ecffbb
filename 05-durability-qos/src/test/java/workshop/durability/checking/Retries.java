package workshop.durability.checking;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.function.IntSupplier;
import workshop.lab.Wait;
import workshop.lab.answer.Clock;

/** Judges an answer whose every try fails. It may give up, or try again after pauses. */
public final class Retries {
    private static final int MANY = 50;
    /** For an answer whose pauses the clock cannot skip. It passes after this time. */
    private static final Duration LONGEST_WATCH = Duration.ofSeconds(10);

    private Retries() {}

    /**
     * Skips the pauses that follow the first failure, until the answer has given up or has tried many times.
     */
    public static void watch(Clock clock, IntSupplier failures, Callable<Boolean> gaveUp, String what) {
        int skipsBefore = clock.skips();
        clock.skipPauses(() -> failures.getAsInt() > 0);
        Wait.upTo(LONGEST_WATCH, () -> gaveUp.call() || failures.getAsInt() > MANY);
        clock.stopHurrying();
        boolean many = failures.getAsInt() > MANY;
        assertThat(many && clock.skips() == skipsBefore)
                .withFailMessage(
                        "%s more than %d times, with no pause between the tries.%n"
                                + "Such a loop keeps the broker busy. Give up after a few tries, or pause between them.",
                        what, MANY)
                .isFalse();
    }
}
