package workshop.pubsub;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import workshop.lab.Sandbox;
import workshop.lab.answer.Clock;
import workshop.lab.answer.Failure;

/** A handler's work that throws each time it is given one event, and notes when that was. Thread-safe. */
final class FailingWork implements Consumer<String> {
    /** How long an answer that tries again is watched, in case it gives up and drops the event. */
    static final Duration WATCH_LIMIT = Duration.ofSeconds(11);

    static final String LET_IT_THROUGH =
            "Let the exception through: Subscription then stops, and the event stays in the queue.";

    /** The longest pause that is allowed, 2 seconds, and time to spare. */
    private static final long PAUSE_LIMIT_NANOS = Duration.ofSeconds(6).toNanos();

    private static final long NO_PAUSE_NANOS = Duration.ofMillis(20).toNanos();
    /** For an answer whose pauses the clock skips. Each counts as a second or more. */
    private static final int MOST_TRIES = 400;

    private static final long WATCH_NANOS = Duration.ofSeconds(2).toNanos();

    private final Sandbox lab;
    private final Clock clock;
    private final String event;
    private final List<Failure> failures;
    private int attempts;
    private int withNoPause;
    private int skipsAtTheLatest;
    private boolean isHurried;
    private long first;
    private long latest;

    /** It throws these in turn. */
    FailingWork(Sandbox lab, Clock clock, String event, List<Failure> failures) {
        this.lab = lab;
        this.event = event;
        this.failures = failures;
        this.clock = clock;
        clock.skipPauses(this::hasShownThatItPauses);
    }

    @Override
    public void accept(String given) {
        if (given.equals(event)) {
            Failure failure = failures.get(attempts() % failures.size());
            lab.journal().note(event, "the handler throws " + failure + " at " + event);
            countAttempt();
            failure.raise();
        }
    }

    synchronized int attempts() {
        return attempts;
    }

    void expectPauses() {
        assertThat(isTriedWithNoPause())
                .withFailMessage(
                        "The handler threw, and %s was tried again and again, with no pause.%n%s",
                        event, LET_IT_THROUGH)
                .isFalse();
        assertThat(clock.longestPause().toNanos())
                .withFailMessage(
                        "The handler kept throwing at %s, and the pause grew to %d seconds. The most is 2.",
                        event, clock.longestPause().toSeconds())
                .isLessThan(PAUSE_LIMIT_NANOS);
    }

    synchronized boolean isNoLongerTried() {
        return attempts > 0 && System.nanoTime() - latest > PAUSE_LIMIT_NANOS;
    }

    /** An answer may drop the event only after many tries, so a few prove too little. */
    synchronized boolean hasBeenWatchedEnough() {
        return isTriedWithNoPause()
                || isNoLongerTried()
                || (isHurried ? attempts > MOST_TRIES : attempts > 25 && System.nanoTime() - first > WATCH_NANOS);
    }

    private synchronized boolean hasShownThatItPauses() {
        return attempts > 1 && attempts <= MOST_TRIES && withNoPause < attempts - 1;
    }

    /** A few quick tries are no loop. */
    private synchronized boolean isTriedWithNoPause() {
        return withNoPause >= 15;
    }

    private synchronized void countAttempt() {
        long now = System.nanoTime();
        if (attempts++ == 0) {
            first = now;
        } else if (clock.skips() > skipsAtTheLatest) {
            isHurried = true;
        } else if (now - latest < NO_PAUSE_NANOS) {
            withNoPause++;
        }
        latest = now;
        skipsAtTheLatest = clock.skips();
    }
}
