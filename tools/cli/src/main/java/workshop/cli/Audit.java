package workshop.cli;

import java.nio.file.Path;
import picocli.CommandLine.Command;
import workshop.audit.AuditCommand;
import workshop.cli.course.Course;

/** The audit, with its replays beside those of the checks. */
@Command(name = "audit")
final class Audit extends AuditCommand {
    @Override
    protected Path replayFolder() {
        return Course.find().state().resolve("replays");
    }
}
