package workshop.idempotency;

import static workshop.lab.Require.require;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;

/** What all five checks use. */
final class Checks {
    /** Different ids that a lazy key takes for one: by its hash, its case, its digits, its start or its letters. */
    static final List<String> LOOK_ALIKE_IDS = List.of(
            "id-Aa",
            "id-BB",
            "id-aa",
            "web-12",
            "app-12",
            "web-012",
            "web-1-2",
            "web_12",
            "web-1",
            "web-1 ",
            "plumless",
            "buckeroo",
            "id-绿",
            "id-红",
            "shop-europe-checkout-".repeat(9) + "instalment-1",
            "shop-europe-checkout-".repeat(9) + "instalment-2");

    /** How long a store stays down for an answer that tries again by itself. The starters' comments state it. */
    static final Duration OUTAGE = Duration.ofSeconds(5);

    /** An answer that loops has no end of moments. */
    private static final int MOST_MOMENTS = 24;

    /** More than any answer makes during an outage if it pauses for a few milliseconds. */
    private static final int MOST_TRIES = 2_000;

    private static final int FEWEST_CALLS = 3;
    private static final int MOST_CALLS = 12;

    interface Action {
        void run() throws Exception;
    }

    interface Round {
        void play(Moment chosen) throws Exception;
    }

    interface Attempt {
        void run(Downtime downtime) throws Exception;
    }

    private Checks() {}

    /** What the answer throws, or null. A failure of the check itself is an error, and passes through. */
    static Exception thrownBy(Action answer) throws InterruptedException {
        try {
            answer.run();
            return null;
        } catch (InterruptedException timeIsUp) {
            throw timeIsUp;
        } catch (Exception e) {
            return e;
        }
    }

    /** Plays the round with the answer's first moment chosen, then with its second, and so on until it has no more. */
    static void atEachMoment(Round round) throws Exception {
        for (int number = 1; number <= MOST_MOMENTS; number++) {
            Moment chosen = new Moment(number);
            round.play(chosen);
            if (chosen.passed.get() < number) {
                return;
            }
        }
    }

    /**
     * Calls the answer again and again while the store is down, as its caller would, to see whether it gives up. An
     * answer that pauses by itself gets fewer calls. Returns what the last call threw.
     */
    static Exception throughAnOutage(Attempt attempt, Callable<Boolean> mayCallAgain) throws Exception {
        long enough = System.nanoTime() + Duration.ofSeconds(1).toNanos();
        for (int calls = 1; ; calls++) {
            Exception thrown = thrownBy(() -> attempt.run(new Downtime()));
            boolean isLast = calls == MOST_CALLS || (calls >= FEWEST_CALLS && System.nanoTime() - enough > 0);
            if (thrown == null || isLast || !mayCallAgain.call()) {
                return thrown;
            }
        }
    }

    /** One of the moments that an answer passes, such as its third request to a store. */
    static final class Moment {
        private final AtomicInteger passed = new AtomicInteger();
        private final int number;

        private Moment(int number) {
            this.number = number;
        }

        /** Call it once at each moment. */
        boolean isNow() {
            return passed.incrementAndGet() == number;
        }
    }

    /** It begins at the answer's first try and lasts for {@link #OUTAGE}, so it costs no time if the answer throws. */
    static final class Downtime {
        private long began;
        private int tries;
        private boolean over;

        /** Call it once for each try. */
        synchronized boolean refuses() {
            if (tries++ == 0) {
                began = System.nanoTime();
            }
            over = System.nanoTime() - began > OUTAGE.toNanos();
            require(
                    over || tries < MOST_TRIES,
                    "The store failed, and was tried %d times with hardly a pause.%n"
                            + "That keeps it from recovering. Let the exception out, and the caller waits.",
                    tries);
            return !over;
        }

        synchronized boolean wasWaitedOut() {
            return over;
        }
    }
}
