package workshop.payments.trial;

import static java.util.Collections.nCopies;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static workshop.payments.shop.Luck.DOWN;
import static workshop.payments.shop.Luck.FLAKY;
import static workshop.payments.shop.Luck.GOOD;
import static workshop.payments.shop.Luck.OVERLOAD;
import static workshop.payments.trial.Referee.EXTRA_ROUNDS;
import static workshop.payments.trial.Referee.FEWEST_TRIES;

import java.util.ArrayList;
import java.util.List;
import workshop.payments.shop.Entry;

/** Stage 4: a crowd of orders for which the provider is down, and some for which it fails once or twice. */
record Retries(Trial trial) {
    private static final int CROWD = 30;
    private static final int HELD_UP = 5;
    private static final List<Integer> SHORTEST_WAITS = List.of(100, 200, 400);

    void play() throws InterruptedException {
        trial.settle(trial.placeNew(List.of(GOOD))); // a service's first call is slow, and must not count
        List<Fate> failing = new ArrayList<>(trial.placeNew(List.of(DOWN)));
        trial.placeNew(List.of(FLAKY, OVERLOAD));
        trial.settle();
        shortestWaits(failing);

        failing.addAll(placeACrowd());

        // A busy machine makes a wait longer, never shorter. So the shortest ones count, and a doubt gets another
        // round.
        for (int round = 1; !grow(shortestWaits(failing)); round++) {
            if (round > EXTRA_ROUNDS * Patience.overload()) {
                failOnWaits(failing.get(failing.size() - 1));
            }
            failing.addAll(trial.placeNew(List.of(DOWN)));
            trial.settle();
        }
    }

    private List<Fate> placeACrowd() throws InterruptedException {
        List<Fate> failing = trial.placeNew(nCopies(CROWD, DOWN));
        List<Fate> all = new ArrayList<>(failing);
        all.addAll(trial.placeNew(nCopies(HELD_UP, GOOD)));
        trial.await(
                () -> {
                    failing.forEach(fate -> judgeWhetherItHoldsUp(fate, all));
                    return all.stream().noneMatch(fate -> fate.tries().isEmpty());
                },
                () -> Trial.firstMissing(all));
        trial.settle();
        return failing;
    }

    /** Judged by the order of events: from its second try to its fourth, the service began none of the orders that waited. */
    private void judgeWhetherItHoldsUp(Fate fate, List<Fate> all) {
        List<Entry> tries = fate.tries();
        if (tries.size() < FEWEST_TRIES) {
            return;
        }
        long from = tries.get(1).nanos();
        long until = tries.get(FEWEST_TRIES - 1).nanos();
        List<Fate> waiting = all.stream()
                .filter(other -> other.placedAt < from && firstTry(other) > from)
                .toList();
        boolean waited = NANOSECONDS.toMillis(until - from) > SHORTEST_WAITS.get(2); // if not, that is the mistake
        if (waited && waiting.size() >= HELD_UP && waiting.stream().allMatch(other -> firstTry(other) > until)) {
            trial.referee.fail(
                    fate,
                    "%s holds up other orders: while it waited for its retries, the service began none of the %d behind it."
                            .formatted(fate.order, waiting.size()));
        }
    }

    private static long firstTry(Fate fate) {
        return fate.tries().stream().mapToLong(Entry::nanos).findFirst().orElse(Long.MAX_VALUE);
    }

    /** Fails if a wait is too short, with a tenth to spare for coarse timers. Returns the first three. */
    private static long[] shortestWaits(List<Fate> failing) {
        long[] shortest = {Long.MAX_VALUE, Long.MAX_VALUE, Long.MAX_VALUE};
        for (Fate fate : failing) {
            List<Long> waits = fate.waits();
            for (int i = 0; i < shortest.length; i++) {
                shortest[i] = Math.min(shortest[i], waits.get(i));
                if (waits.get(i) < 0.9 * SHORTEST_WAITS.get(i)) {
                    failOnWaits(fate);
                }
            }
        }
        return shortest;
    }

    private static boolean grow(long[] waits) {
        return waits[1] > 1.2 * waits[0] && waits[2] > 1.2 * waits[1];
    }

    private static void failOnWaits(Fate fate) {
        throw new AssertionError(fate.withBooks(fate.order + " was tried again after " + fate.waits()
                + " ms. The waits must grow: the first three are at least " + SHORTEST_WAITS
                + " ms, and each of them is at least 1.5 times the one before."));
    }
}
