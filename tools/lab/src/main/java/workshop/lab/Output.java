package workshop.lab;

import java.io.IOException;
import java.io.Reader;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;

/** The newest lines that a program has printed, in bounded memory. */
final class Output {
    static final int LONGEST_LINE = 100_000;
    static final int CHARACTERS_KEPT = 16_000_000;
    /** What a line costs beyond its text, so that a flood of empty lines is bounded too. */
    private static final int LINE_COST = 20;

    private final Deque<String> lines = new ArrayDeque<>();
    private int size;
    private volatile boolean whole = true;

    synchronized List<String> lines() {
        return List.copyOf(lines);
    }

    boolean isWhole() {
        return whole;
    }

    synchronized long count(String text) {
        return lines.stream().filter(line -> line.contains(text)).count();
    }

    /** Reads to the end. A line that is too long is kept as soon as it is full, and the rest of it is dropped. */
    void read(Reader source, Consumer<String> listener) {
        StringBuilder line = new StringBuilder();
        boolean skipping = false;
        char previous = 0;
        char[] buffer = new char[8_192];
        try (source) {
            for (int count; (count = source.read(buffer)) >= 0; ) {
                for (int i = 0; i < count; previous = buffer[i++]) {
                    char next = buffer[i];
                    if (next == '\n' || next == '\r') {
                        if (!skipping && !(previous == '\r' && next == '\n')) {
                            keep(line, listener);
                        }
                        skipping = false;
                    } else if (!skipping && line.append(next).length() == LONGEST_LINE) {
                        keep(line, listener);
                        skipping = true;
                        whole = false;
                    }
                }
            }
        } catch (IOException closed) {
            // the process has ended, and its pipe with it
        }
        if (!line.isEmpty()) {
            keep(line, listener);
        }
    }

    private void keep(StringBuilder finished, Consumer<String> listener) {
        String line = finished.toString();
        finished.setLength(0);
        listener.accept(line);
        synchronized (this) {
            lines.add(line);
            size += line.length() + LINE_COST;
            while (size > CHARACTERS_KEPT) {
                size -= lines.remove().length() + LINE_COST;
                whole = false;
            }
        }
    }
}
