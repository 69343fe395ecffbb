package workshop.lab.answer;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.Supplier;

/** What the work that a check hands to an answer can throw. None of these is a success. */
public enum Failure {
    ILLEGAL_STATE(() -> new IllegalStateException(Failure.WHY)),
    ILLEGAL_ARGUMENT(() -> new IllegalArgumentException(Failure.WHY)),
    IO(() -> new UncheckedIOException(new IOException(Failure.WHY))),
    NULL_POINTER(NullPointerException::new),
    STACK_OVERFLOW(() -> new StackOverflowError(Failure.WHY)),
    OUT_OF_MEMORY(() -> new OutOfMemoryError(Failure.WHY)),
    MISSING_CLASS(() -> new NoClassDefFoundError(Failure.WHY));

    private static final String WHY = "The check makes this work fail";

    @SuppressWarnings("ImmutableEnumChecker") // it has no state
    private final Supplier<Throwable> create;

    Failure(Supplier<Throwable> create) {
        this.create = create;
    }

    public static List<Failure> exceptions() {
        return List.of(ILLEGAL_STATE, ILLEGAL_ARGUMENT, IO, NULL_POINTER);
    }

    public static List<Failure> errors() {
        return List.of(STACK_OVERFLOW, OUT_OF_MEMORY, MISSING_CLASS);
    }

    public void raise() {
        Throwable failure = create.get();
        if (failure instanceof Error error) {
            throw error;
        }
        throw (RuntimeException) failure;
    }

    /** The simple name of the class that it throws. */
    @Override
    public String toString() {
        return create.get().getClass().getSimpleName();
    }
}
