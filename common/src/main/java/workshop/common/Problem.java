package workshop.common;

import org.jspecify.annotations.Nullable;

/** A failure whose message says all there is to say: the cause and the next step. */
public final class Problem extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public Problem(String cause, String nextStep) {
        this(cause, nextStep, null);
    }

    public Problem(String cause, String nextStep, @Nullable Throwable origin) {
        super(cause + "\nNext: " + nextStep, origin);
    }
}
