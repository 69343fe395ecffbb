package workshop.lab;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** The labelled output of {@code ./workshop run}. Off unless the command turns it on. */
public final class Narration {
    private static final List<String> labels = new ArrayList<>();
    private static Consumer<String> audience = text -> {};
    private static boolean on;
    private static boolean colour;

    private Narration() {}

    public static synchronized void turnOn(boolean inColour) {
        on = true;
        colour = inColour;
        // After Ctrl-C, what the programs say about their servers going away is no part of the story.
        Runtime.getRuntime().addShutdownHook(new Thread(Narration::turnOff));
    }

    /** Passes what the story says to a second audience. */
    public static synchronized void alsoTell(Consumer<String> listener) {
        audience = listener;
    }

    private static synchronized void turnOff() {
        on = false;
    }

    /** Narrates a lesson's story. */
    public static synchronized void say(String text) {
        if (on) {
            System.out.println("\n" + paint(1, "# " + text));
            audience.accept(text);
        }
    }

    static synchronized void echo(String label, String line) {
        if (on) {
            if (!labels.contains(label)) {
                labels.add(label);
            }
            String padded = label + " ".repeat(Math.max(0, 10 - label.length()));
            System.out.println(paint(32 + labels.indexOf(label) % 5, padded + " | ") + line);
        }
    }

    private static String paint(int code, String text) {
        return colour ? "\033[" + code + "m" + text + "\033[0m" : text;
    }
}
