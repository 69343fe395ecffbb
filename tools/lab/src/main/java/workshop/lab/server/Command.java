package workshop.lab.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.List;

/** Runs a short command to its end. */
public final class Command {
    private Command() {}

    static String lastLines(String text, int count) {
        List<String> lines = text.lines().filter(line -> !line.isBlank()).toList();
        return String.join("\n", lines.subList(Math.max(0, lines.size() - count), lines.size()));
    }

    /** Returns what it printed. Throws, with that text, if it fails. */
    public static String run(ProcessBuilder command) {
        try {
            Process process = Os.start(command.redirectErrorStream(true));
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            if (process.onExit().join().exitValue() != 0) {
                throw new LabException("A command failed:\n" + output);
            }
            return output;
        } catch (IOException e) {
            throw new LabException("Could not run " + command.command().get(0) + ": " + e.getMessage(), e);
        }
    }
}
