package workshop.cli;

import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The option of the commands that run checks. */
final class Seed {
    @Option(names = "--seed", paramLabel = "N", description = "Repeat the final project's random choices of that seed.")
    @Nullable
    Long seed;

    OptionalLong value() {
        return seed == null ? OptionalLong.empty() : OptionalLong.of(seed);
    }
}
