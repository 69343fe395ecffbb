package workshop.audit.stage;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What to run, and how long to wait for it.
 *
 * @param companion a shell command that runs beside the program, and is not judged
 * @param effects a shell command that prints a message's id once for each effect
 * @param message the body to feed a consumer
 * @param patience how long the program may do nothing before it counts as stopped
 * @param startTimeout how long it may take to publish or consume for the first time
 */
public record Options(
        List<String> program,
        @Nullable String companion,
        @Nullable String effects,
        @Nullable Path message,
        int port,
        Duration patience,
        Duration startTimeout) {
    public static final int USUAL_PATIENCE = 6;
}
