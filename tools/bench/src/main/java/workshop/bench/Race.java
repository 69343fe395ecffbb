package workshop.bench;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import workshop.lab.Ledger;

/** Contenders that take turns, after a round to warm up. Each round starts with the next one, so none is always first. */
final class Race {
    /** Does the work once, checks the result and returns its figure. */
    interface Contender {
        double run() throws Exception;
    }

    private final Map<String, List<Double>> figures = new LinkedHashMap<>();

    Race(Map<String, Contender> contenders, int rounds) throws Exception {
        List<Map.Entry<String, Contender>> order = new ArrayList<>(contenders.entrySet());
        for (int round = 0; round <= rounds; round++) {
            System.err.println("  " + (round == 0 ? "warming up" : "round " + round + " of " + rounds) + ": "
                    + String.join(", ", contenders.keySet()));
            for (Map.Entry<String, Contender> contender : order) {
                System.gc(); // so that none pays for the garbage of the one before
                double figure = contender.getValue().run();
                if (round > 0) {
                    figures.computeIfAbsent(contender.getKey(), name -> new ArrayList<>())
                            .add(figure);
                }
            }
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
            throw new IllegalStateException("A contender got its work wrong. " + ledger.report());
        }
    }

    static double perSecond(int count, long nanos) {
        return count * 1e9 / nanos;
    }

    private List<Double> figures(String contender) {
        return Objects.requireNonNull(figures.get(contender));
    }
}
