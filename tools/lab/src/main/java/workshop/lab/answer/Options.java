package workshop.lab.answer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.Stream;
import workshop.lab.server.LabException;

/** What the learner typed after {@code check}, for the check to read. It travels in system properties. */
public final class Options {
    private static final String SEED = "workshop.seed";
    private static final String COMMAND = "workshop.command";
    private static final String EARLIER_STAGES = "workshop.earlierStagesPassed";

    private Options() {}

    /** The seed for the check's random choices, if one was given. */
    public static OptionalLong seed() {
        String seed = System.getProperty(SEED, "").strip();
        try {
            return seed.isEmpty() ? OptionalLong.empty() : OptionalLong.of(Long.parseLong(seed));
        } catch (NumberFormatException e) {
            throw new LabException(SEED + " is '" + seed + "', but must be a whole number.", e);
        }
    }

    /** The command that starts the service to judge. Empty for the one in {@code exercise/}. */
    public static List<String> command() {
        String words = System.getProperty(COMMAND);
        return words == null
                ? List.of()
                : Stream.of(words.split(",", -1))
                        .map(word -> URLDecoder.decode(word, UTF_8))
                        .toList();
    }

    /** The learner's working folder, where that command runs. */
    public static Path folder() {
        return Path.of("").toAbsolutePath();
    }

    /** Whether this service has just passed the stages before this one, so that the check need not play them again. */
    public static boolean earlierStagesPassed() {
        return Boolean.getBoolean(EARLIER_STAGES);
    }

    public static void setEarlierStagesPassed(boolean passed) {
        System.setProperty(EARLIER_STAGES, Boolean.toString(passed));
    }

    /** Gives a new JVM these options. Each word is encoded, so that it arrives as typed on every system. */
    public static List<String> forJvm(OptionalLong seed, List<String> command) {
        List<String> options = new ArrayList<>();
        seed.ifPresent(number -> options.add("-D" + SEED + "=" + number));
        if (!command.isEmpty()) {
            options.add("-D" + COMMAND + "="
                    + command.stream()
                            .map(word -> URLEncoder.encode(word, UTF_8))
                            .collect(joining(",")));
        }
        return options;
    }
}
