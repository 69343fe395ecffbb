package workshop.payments.trial;

import static java.util.Collections.nCopies;
import static workshop.payments.shop.Luck.GOOD;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import workshop.lab.Sandbox;

/**
 * How one instance of a service does on a cluster.
 *
 * @param ordersASecond over a backlog of good orders, from the first that is placed to the last receipt
 * @param longestStall the longest time without a receipt, when the node that it uses and that leads its queues is killed
 */
public record Score(long ordersASecond, Duration longestStall) {
    private static final int WARM_UP = 50;

    public static Score of(Service service, int backlog, Sandbox lab) throws Exception {
        Trial trial = new Trial(lab, service, /* seed= */ 1);
        trial.referee.stage = 6;
        trial.open();
        trial.referee.stormy = true;
        trial.reachAllNodes();
        trial.settle(trial.placeNew(nCopies(WARM_UP, GOOD)));

        long began = System.nanoTime();
        List<Fate> orders = trial.placeNew(nCopies(backlog, GOOD));
        trial.settle(orders);
        long rate = Math.round(backlog * 1e9 / (System.nanoTime() - began));

        List<Fate> around = new ArrayList<>(trial.placeNew(List.of(GOOD)));
        trial.settle(around);
        trial.home.kill();
        around.addAll(trial.placeNew(nCopies(WARM_UP, GOOD)));
        trial.settle(around);
        return new Score(rate, longestGap(around));
    }

    private static Duration longestGap(List<Fate> orders) {
        long[] times = orders.stream()
                .filter(Fate::hasReceipt)
                .mapToLong(fate -> fate.receiptAt)
                .sorted()
                .toArray();
        return Duration.ofNanos(IntStream.range(1, times.length)
                .mapToLong(i -> times[i] - times[i - 1])
                .max()
                .orElse(0));
    }
}
