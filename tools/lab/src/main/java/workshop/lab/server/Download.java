package workshop.lab.server;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** A pull or an installation, one at a time. It tells of its progress on stderr. */
public final class Download {
    private static final int SECONDS_BETWEEN_LINES = 5;
    private static final AtomicInteger begun = new AtomicInteger();
    /** A second try would only make each later test wait for the same failure. */
    private static final Map<String, LabException> failed = new HashMap<>();

    private final String title;
    private final long start = System.nanoTime();
    private long lastLineAt;
    private boolean interrupted;

    private Download(String title) {
        this.title = title;
    }

    static synchronized void run(String title, String where, Consumer<Download> work) {
        if (!failed.containsKey(title)) {
            begun.incrementAndGet();
            System.err.println("Installing " + title + " " + where + " (once) ...");
            Download download = new Download(title);
            try {
                work.accept(download);
                return;
            } catch (LabException e) {
                failed.put(title, e);
            } finally {
                if (download.interrupted) {
                    Thread.currentThread().interrupt();
                }
            }
        }
        throw failed.get(title);
    }

    /** How many this JVM has begun. */
    public static int count() {
        return begun.get();
    }

    /** Waits until none is running. */
    public static synchronized void awaitEnd() {}

    /** Waits a moment, and prints the state every few seconds. A test that runs out of time does not end the download. */
    void pause(String state) {
        if (seconds() - lastLineAt >= SECONDS_BETWEEN_LINES) {
            lastLineAt = seconds();
            System.err.println(
                    "Installing " + title + ", " + lastLineAt + " s" + (state.isEmpty() ? "" : ": " + state));
        }
        try {
            Thread.sleep(100);
        } catch (InterruptedException e) {
            interrupted = true;
        }
    }

    long seconds() {
        return NANOSECONDS.toSeconds(System.nanoTime() - start);
    }
}
