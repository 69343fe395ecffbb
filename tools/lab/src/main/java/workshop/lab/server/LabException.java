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
}
