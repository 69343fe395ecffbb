package workshop.lab.server;

import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;

/** Clean-up when this JVM ends, last in, first out. */
public final class Shutdown {
    private static final Deque<Runnable> steps = new ConcurrentLinkedDeque<>();

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(Shutdown::run, "lab-shutdown"));
    }

    private Shutdown() {}

    public static void add(Runnable step) {
        steps.push(step);
    }

    private static void run() {
        for (Runnable step = steps.poll(); step != null; step = steps.poll()) {
            try {
                step.run();
            } catch (RuntimeException e) {
                System.err.println("Could not clean up: " + e);
            }
        }
    }
}
