package workshop.audit.stage;

import java.util.List;

/** The audit cannot judge the program. The message says why, and what to do. */
public final class CouldNotTell extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final String[] output;

    public CouldNotTell(String why) {
        this(why, List.of());
    }

    public CouldNotTell(String why, List<String> output) {
        super(why);
        this.output = output.toArray(String[]::new);
    }

    /** The last lines of the command that is to blame, if any. */
    public List<String> output() {
        return List.of(output);
    }
}
