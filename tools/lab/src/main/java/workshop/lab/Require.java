package workshop.lab;

import org.jspecify.annotations.Nullable;

/** Fails a check with a sentence of its own. Values are put into the sentence as by {@link String#format}. */
@SuppressWarnings("AnnotateFormatMethod") // the annotation is not on the class path
public final class Require {
    private Require() {}

    public static void require(boolean holds, String otherwise, @Nullable Object... values) {
        refuse(!holds, otherwise, values);
    }

    /** With no values, a percent sign is plain text, so the sentence may quote an answer's data. */
    public static void refuse(boolean isWrong, String why, @Nullable Object... values) {
        if (isWrong) {
            throw new AssertionError(values.length == 0 ? why.replace("%n", "\n") : why.formatted(values));
        }
    }
}
