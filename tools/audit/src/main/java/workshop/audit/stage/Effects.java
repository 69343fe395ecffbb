package workshop.audit.stage;

import workshop.lab.Wait;
import workshop.lab.server.Os;

/** What the command of {@code --effects} printed at one moment. */
public record Effects(String printed) {
    /** Runs the command. */
    public static Effects read(Stage stage) {
        return read(stage, /* mayFail= */ false);
    }

    /** Before the first effect, a command such as {@code cat effects.txt} may fail. */
    public static Effects readOrNone(Stage stage) {
        return read(stage, /* mayFail= */ true);
    }

    private static Effects read(Stage stage, boolean mayFail) {
        String line = stage.options().effects();
        if (line == null) {
            return new Effects("");
        }
        Program command = new Program(Os.inShell(line), stage.environment());
        try {
            if (!Wait.upTo(stage.options().startTimeout(), () -> !command.isAlive())) {
                throw new CouldNotTell("The command of --effects did not end.", command.lastLines());
            } else if (command.hasFailed()) {
                if (mayFail) {
                    return new Effects("");
                }
                throw new CouldNotTell(
                        "The command of --effects failed with status " + command.exitStatus() + ".",
                        command.lastLines());
            } else if (!command.outputIsWhole()) { // an effect that was cut off would look like lost work
                throw new CouldNotTell("The command of --effects prints too much. The audit reads 100,000 characters"
                        + " of a line, and 16 million in all. Print one id on each line, and only the newest.");
            }
            return new Effects(String.join("\n", command.lines()));
        } finally {
            command.kill();
        }
    }

    public long count(String id) {
        return Messages.occurrences(id, printed);
    }
}
