package workshop.audit.stage;

import workshop.lab.Wait;
import workshop.lab.server.Os;

/** What the command of {@code --effects} printed at one moment. */
public record Effects(String printed) {
    /** Runs the command. */
    public static Effects read(Stage stage) {
        String line = stage.options().effects();
        if (line == null) {
            return new Effects("");
        }
        Program command = new Program(Os.inShell(line), stage.environment());
        try {
            if (!Wait.upTo(stage.options().startTimeout(), () -> !command.isAlive())) {
                throw new CouldNotTell("The command of --effects did not end.", command.lastLines());
            }
            if (command.hasFailed()) {
                throw new CouldNotTell(
                        "The command of --effects failed with status " + command.exitStatus() + ".",
                        command.lastLines());
            }
            return new Effects(String.join("\n", command.lines()));
        } finally {
            command.kill();
        }
    }

    /** Before the first effect, a command such as {@code cat effects.txt} may fail. */
    public static Effects readOrNone(Stage stage) {
        try {
            return read(stage);
        } catch (CouldNotTell notYet) {
            return new Effects("");
        }
    }

    public long count(String id) {
        return Messages.occurrences(id, printed);
    }
}
