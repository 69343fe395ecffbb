package workshop.bench;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;

/** The median and the range of some figures. */
record Spread(double median, double min, double max) {
    static Spread of(List<Double> figures) {
        List<Double> sorted = figures.stream().sorted().toList();
        double median = (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
        return new Spread(median, sorted.get(0), sorted.get(sorted.size() - 1));
    }

    /** To three significant digits. */
    static String show(double figure) {
        return BigDecimal.valueOf(figure)
                .round(new MathContext(3))
                .stripTrailingZeros()
                .toPlainString();
    }

    @Override
    public String toString() {
        return show(median) + " (" + show(min) + " to " + show(max) + ")";
    }
}
