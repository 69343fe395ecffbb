package workshop.audit.report;

import org.jspecify.annotations.Nullable;

/** How one fault at one message went. */
public record Outcome(
        Status status, String detail, @Nullable Finding finding) {
    public enum Status {
        PASSED("passed"),
        FINDING("finding"),
        /** The fault landed, but the wire does not show whether it did harm. */
        UNKNOWN("could not tell"),
        NOT_TRIED("not tried");

        final String words;

        Status(String words) {
            this.words = words;
        }
    }

    public static Outcome passed(String why) {
        return new Outcome(Status.PASSED, why, null);
    }

    public static Outcome unknown(String why) {
        return new Outcome(Status.UNKNOWN, why, null);
    }

    public static Outcome notTried(String why) {
        return new Outcome(Status.NOT_TRIED, why, null);
    }

    public static Outcome of(Finding finding) {
        return new Outcome(Status.FINDING, finding.rule().toString(), finding);
    }
}
