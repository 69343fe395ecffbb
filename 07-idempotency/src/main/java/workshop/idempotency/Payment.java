package workshop.idempotency;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import workshop.common.Text;

/** Money for an account. The id travels as the message id, and the body reads {@code account cents note}. */
public record Payment(String id, String account, long cents) {
    private static final Pattern HEAD = Pattern.compile("(\\S{1,64}) (\\d{1,18})");
    private static final int LONGEST_HEAD_BYTES = 300;

    /** The note is free text of any length, for people to read. */
    public byte[] body(String note) {
        return (account + " " + cents + (note.isEmpty() ? "" : " " + note)).getBytes(UTF_8);
    }

    /** Throws {@link IllegalArgumentException} for a message that no retry can mend. */
    public static Payment from(@Nullable String messageId, byte[] body) {
        if (messageId == null || messageId.isBlank()) {
            throw new IllegalArgumentException("it has no id, so a repeat of it could not be recognised");
        } else if (messageId.contains("\uFFFD")) { // the client puts this in place of any bytes that are not UTF-8
            throw new IllegalArgumentException("its id is not UTF-8, so it could be mistaken for another id");
        }
        Matcher head = HEAD.matcher(Text.of(beforeTheNote(body)));
        if (!head.matches()) {
            throw new IllegalArgumentException("it does not start with an account and a whole number of cents");
        }
        return new Payment(messageId, head.group(1), Long.parseLong(head.group(2)));
    }

    /** The bytes before the second space. Cutting at a space never splits a UTF-8 character. */
    private static byte[] beforeTheNote(byte[] body) {
        int spaces = 0;
        for (int i = 0; i < body.length; i++) {
            if (i > LONGEST_HEAD_BYTES) {
                return new byte[0]; // no account and amount are this long
            } else if (body[i] == ' ' && ++spaces == 2) {
                return Arrays.copyOf(body, i);
            }
        }
        return body;
    }
}
