package workshop.bench;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import workshop.lab.Ledger;

/**
 * Contenders that take turns, after a round to warm up. Each round starts with the next one, so none is always first. One
 * that fails gets no more turns and no figures, and the others go on.
 */
final class Race {
    /** Does the work once, checks the result and returns its figure. */
    interface Contender {
        double run() throws Exception;
    }

    private final Map<String, List<Double>> figures = new LinkedHashMap<>();
    private final Map<String, Throwable> failures = new HashMap<>();

    /** With no rounds, the one that warms up counts. That is only to try the harness. */
    Race(Map<String, Contender> contenders, int rounds) {
        contenders.keySet().forEach(name -> figures.put(name, new ArrayList<>()));
        List<Map.Entry<String, Contender>> order = new ArrayList<>(contenders.entrySet());
        for (int round = 0; round <= rounds && !order.isEmpty(); round++) {
            System.err.println("  " + (round == 0 ? "warming up" : "round " + round + " of " + rounds) + ": "
                    + String.join(", ", contenders.keySet()));
            for (Map.Entry<String, Contender> contender : order) {
                System.gc(); // so that none pays for the garbage of the one before
                try {
                    double figure = contender.getValue().run();
                    if (round > 0 || rounds == 0) {
                        figures(contender.getKey()).add(figure);
                    }
                } catch (Exception | AssertionError | LinkageError e) {
                    failures.put(contender.getKey(), e);
                }
            }
            order.removeIf(contender -> failures.containsKey(contender.getKey()));
            Collections.rotate(order, 1);
        }
    }

    Set<String> contenders() {
        return figures.keySet();
    }

    Spread of(String contender) {
        return Spread.of(figures(contender));
    }

    /** Divides round by round, so that a slow spell of the machine touches both sides. */
    Spread ratio(String numerator, String denominator) {
        List<Double> above = figures(numerator);
        return Spread.of(IntStream.range(0, above.size())
                .mapToObj(i -> above.get(i) / figures(denominator).get(i))
                .toList());
    }

    /** A figure counts only if the work was done. */
    static void requireExact(Ledger ledger) {
        if (!ledger.isExact()) {
            throw new IllegalStateException("It got its work wrong. " + ledger.report());
        }
    }

    static double perSecond(int count, long nanos) {
        return count * 1e9 / nanos;
    }

    private List<Double> figures(String contender) {
        Throwable failure = failures.get(contender);
        if (failure != null) {
            throw new IllegalStateException(contender + ": " + Report.reason(failure), failure);
        }
        return Objects.requireNonNull(figures.get(contender));
    }
}
