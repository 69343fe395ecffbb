package workshop.chaos;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Orders applied over time, with the faults marked. Times are milliseconds since the first order. */
final class Timeline {
    private static final String BARS = "▁▂▃▄▅▆▇█";
    private static final int COLUMN_MILLIS = 500;
    private static final int WIDTH = 26;

    record Mark(long at, String description) {}

    private final List<Long> columns = new ArrayList<>();
    private final List<Mark> marks = new ArrayList<>();
    private long applied;
    private long sentAtLastProgress;
    private long waitingSince;
    private long longestStall;

    /** Records the counts at one moment. A stall is time in which an order is waiting and none is applied. */
    synchronized void sample(long now, long sent, long appliedNow) {
        int column = (int) (now / COLUMN_MILLIS);
        while (columns.size() <= column) {
            columns.add(0L);
        }
        columns.set(column, columns.get(column) + appliedNow - applied);
        if (appliedNow > applied) {
            longestStall = Math.max(longestStall, now - waitingSince);
            applied = appliedNow;
            sentAtLastProgress = sent;
        }
        if (sent == sentAtLastProgress) {
            waitingSince = now;
        }
    }

    synchronized void mark(Mark mark) {
        marks.add(mark);
    }

    synchronized List<Mark> marks() {
        return List.copyOf(marks);
    }

    synchronized long longestStallMillis() {
        return longestStall;
    }

    /** A row for each fault, which begins at the row's left edge. */
    synchronized String draw() {
        List<Long> sorted = columns.stream().sorted().toList();
        long full = Math.max(1, sorted.get(sorted.size() * 9 / 10));
        StringBuilder text = new StringBuilder(
                "Orders applied each half second after each fault. █ is " + full + " or more, · is none.\n");
        for (int i = 0; i < marks.size(); i++) {
            int from = Math.min(columns.size(), (int) (marks.get(i).at() / COLUMN_MILLIS));
            int to = Math.min(
                    columns.size(),
                    i + 1 < marks.size() ? (int) (marks.get(i + 1).at() / COLUMN_MILLIS) : columns.size());
            StringBuilder bars = new StringBuilder();
            for (long count : columns.subList(from, to)) {
                bars.append(count == 0 ? '·' : BARS.charAt((int) Math.min(7, count * 7 / full)));
            }
            text.append(String.format(
                    Locale.ROOT,
                    "%4d s  %-" + WIDTH + "s %s\n",
                    marks.get(i).at() / 1_000,
                    bars,
                    marks.get(i).description()));
        }
        return text.toString();
    }
}
