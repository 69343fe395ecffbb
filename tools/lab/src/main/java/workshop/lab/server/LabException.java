package workshop.lab.server;

import org.jspecify.annotations.Nullable;

/** The lab itself could not do its job. This is never a verdict on the code under test. */
public final class LabException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public LabException(String message) {
        super(message);
    }

    public LabException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }

    /** The LabException among a failure's causes, or else a new one that quotes the deepest cause. */
    public static LabException explaining(Throwable failure, String what, String next) {
        Throwable cause = failure;
        while (!(cause instanceof LabException) && cause.getCause() != null) {
            cause = cause.getCause();
        }
        if (cause instanceof LabException explained) {
            return explained;
        }
        String reason = cause.getMessage() == null ? cause.toString() : cause.getMessage();
        return new LabException(what + ": " + reason.strip() + "\nNext: " + next, failure);
    }
}
