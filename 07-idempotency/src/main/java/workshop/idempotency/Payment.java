package workshop.idempotency;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Money for an account. The id travels as the message id, and the body reads {@code account cents note}. */
public record Payment(String id, String account, long cents) {
    private static final Pattern HEAD = Pattern.compile("(\\S{1,64}) (\\d{1,18})(?: |\\z)");
    private static final int LONGEST_HEAD_BYTES = 300;

    /** The note is free text of any length, for people to read. */
    public byte[] body(String note) {
        return (account + " " + cents + (note.isEmpty() ? "" : " " + note)).getBytes(UTF_8);
    }

    /** Throws {@link IllegalArgumentException} for a message that no retry can mend. */
    public static Payment from(@Nullable String messageId, byte[] body) {
        if (messageId == null || messageId.isBlank()) {
            throw new IllegalArgumentException("it has no id, so a repeat of it could not be recognised");
        }
        Matcher head = HEAD.matcher(new String(body, 0, Math.min(body.length, LONGEST_HEAD_BYTES), UTF_8));
        if (!head.lookingAt()) {
            throw new IllegalArgumentException("it does not start with an account and a whole number of cents");
        }
        return new Payment(messageId, head.group(1), Long.parseLong(head.group(2)));
    }
}
