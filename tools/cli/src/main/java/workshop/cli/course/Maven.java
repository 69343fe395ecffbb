package workshop.cli.course;

import static java.util.stream.Collectors.joining;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import workshop.common.Problem;
import workshop.lab.Child;
import workshop.lab.Wait;
import workshop.lab.server.LabException;

/** Runs Maven, and tells of its downloads as they go. */
public final class Maven {
    private static final String NEXT_STEP =
            "see that mvn, 3.8 or newer, is on PATH and can reach its repository; docs/setup.md shows how";

    private Maven() {}

    public static void run(Path folder, String... arguments) {
        List<String> command = new ArrayList<>(List.of("mvn", "-B"));
        command.addAll(List.of(arguments));
        try (Child maven = new Child("maven", command, Map.of(), folder)) {
            while (!Wait.upTo(Duration.ofSeconds(5), Duration.ofMillis(5), () -> !maven.isAlive())) {
                if (maven.count("Downloading from") > 0) {
                    System.err.println("  Maven has downloaded " + maven.count("Downloaded from") + " files ...");
                }
            }
            if (maven.awaitExit() != 0) {
                throw new Problem("Maven failed:\n" + cause(maven.lines()), NEXT_STEP);
            }
        } catch (LabException e) {
            throw new Problem("Maven could not start: " + e.getMessage(), NEXT_STEP, e);
        }
    }

    /** Its first errors, or else its last lines. A repository's URL may hold a password. */
    private static String cause(List<String> lines) {
        List<String> errors = lines.stream()
                .filter(line ->
                        line.matches(".*\\[ERROR]\\s*\\S.*") && !line.matches(".*(Re-run Maven|re-run Maven).*"))
                .limit(3)
                .toList();
        return (errors.isEmpty() ? lines.subList(Math.max(0, lines.size() - 5), lines.size()) : errors)
                .stream()
                        .map(line -> "  " + line.replaceAll("://[^/\\s]*@", "://"))
                        .collect(joining("\n"));
    }
}
