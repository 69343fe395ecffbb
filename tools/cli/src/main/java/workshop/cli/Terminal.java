package workshop.cli;

import java.io.IOException;
import java.nio.charset.Charset;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import workshop.lab.server.Command;
import workshop.lab.server.LabException;
import workshop.lab.server.Os;
import workshop.lab.server.Shutdown;

/** Colour and single key presses, where there is a terminal. */
final class Terminal {
    private static final boolean PRESENT = isTerminal();
    static final boolean COLOUR = PRESENT && System.getenv("NO_COLOR") == null && knowsColours();

    private Terminal() {}

    /** The charset of {@code System.out}. Java 17 names it in another property than later versions, or in none. */
    static Charset charset() {
        String name = System.getProperty(Runtime.version().feature() < 19 ? "sun.stdout.encoding" : "stdout.encoding");
        return name != null && Charset.isSupported(name) ? Charset.forName(name) : Charset.defaultCharset();
    }

    static String green(String text) {
        return paint(32, text);
    }

    static String red(String text) {
        return paint(31, text);
    }

    static String faint(String text) {
        return paint(2, text);
    }

    /** Tells that a slow step has begun. On stderr, so that it stays out of a pipe. */
    static void progress(String text) {
        System.err.println(faint(text + " ..."));
    }

    /** Hands over each key, in lower case, from a thread of its own. Without a terminal, keys need Enter. */
    static void onKey(Consumer<Character> action) {
        if (PRESENT && (Os.WINDOWS || !switchToSingleKeys())) {
            System.out.println("Press Enter after each key.");
        }
        Thread reader = new Thread(
                () -> {
                    try {
                        for (int key; (key = System.in.read()) >= 0; ) {
                            action.accept(Character.toLowerCase((char) key));
                        }
                    } catch (IOException e) {
                        System.err.println("Keys no longer work: " + e.getMessage());
                    }
                },
                "keys");
        reader.setDaemon(true);
        reader.start();
    }

    private static boolean switchToSingleKeys() {
        try {
            String saved = stty("-g").strip();
            Shutdown.add(() -> stty(saved));
            stty("-icanon", "-echo", "min", "1");
            return true;
        } catch (LabException noStty) {
            return false;
        }
    }

    private static String stty(String... settings) {
        ProcessBuilder stty = new ProcessBuilder("stty").redirectInput(ProcessBuilder.Redirect.INHERIT);
        stty.command().addAll(List.of(settings));
        return Command.run(stty);
    }

    private static String paint(int code, String text) {
        return COLOUR ? "\033[" + code + "m" + text + "\033[0m" : text;
    }

    /** The old console of Windows prints the codes as text. Windows Terminal, VS Code and IntelliJ set a variable. */
    private static boolean knowsColours() {
        return Os.WINDOWS
                ? Stream.of("WT_SESSION", "TERM_PROGRAM", "TERMINAL_EMULATOR").anyMatch(System.getenv()::containsKey)
                : !"dumb".equals(System.getenv("TERM"));
    }

    @SuppressWarnings("SystemConsoleNull") // null without a terminal on the long-term releases: 17, 21 and 25
    private static boolean isTerminal() {
        return System.console() != null;
    }
}
