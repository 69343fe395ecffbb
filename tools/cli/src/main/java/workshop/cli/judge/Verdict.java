package workshop.cli.judge;

/** What came of a check, and why, in words for the learner. */
public record Verdict(Kind kind, String message) {
    /** Each kind with the exit status that reports it. */
    public enum Kind {
        SOLVED(0),
        /** An assertion of the check failed. */
        WRONG(1),
        /** The answer threw, hung or ended the JVM. */
        CRASHED(1),
        DOES_NOT_COMPILE(1),
        /** No fault of the answer: there was no broker, for one. */
        COULD_NOT_RUN(2);

        public final int exitStatus;

        Kind(int exitStatus) {
            this.exitStatus = exitStatus;
        }
    }

    public boolean isSolved() {
        return kind == Kind.SOLVED;
    }
}
