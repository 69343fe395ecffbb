package workshop.cli.judge;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.regex.Pattern;
import workshop.lab.Life;

/** The last lines that an answer printed, without the logs of the libraries around it. */
final class Printed {
    private static final Pattern NOISE =
            Pattern.compile("(WARN|ERROR|INFO|WARNING:|Picked up) .*|\\*+|Ryuk .*|\\s+(at|\\.{3}) .*|\\s*");
    private static final int LINES_KEPT = 10;
    private static final int LONGEST_LINE = 300;

    private final Deque<String> lines = new ArrayDeque<>();

    /** While servers start, a line is the lab's progress, which the learner should see as it happens. */
    synchronized void add(String wholeLine, boolean whileServersStart) {
        String line = wholeLine.substring(0, Math.min(LONGEST_LINE, wholeLine.length()));
        if (line.contains(Life.UNWINDING) || NOISE.matcher(line).matches()) {
            return;
        }
        if (whileServersStart) {
            System.err.println(line);
        } else {
            lines.add(line);
            if (lines.size() > LINES_KEPT) {
                lines.remove();
            }
        }
    }

    synchronized void clear() {
        lines.clear();
    }

    @Override
    public synchronized String toString() {
        return lines.isEmpty()
                ? ""
                : "\nThe last that it printed:\n"
                        + String.join("\n", lines).indent(2).stripTrailing();
    }
}
