package workshop.common;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.HexFormat;

/** A body as text. {@code new String(body, UTF_8)} will not do: it turns all bytes that it cannot read into one sign. */
public final class Text {
    private Text() {}

    /** Throws {@link IllegalArgumentException} if the body is not UTF-8. No retry mends that, so park the message. */
    public static String of(byte[] body) {
        try {
            return UTF_8.newDecoder().decode(ByteBuffer.wrap(body)).toString();
        } catch (CharacterCodingException e) {
            throw new IllegalArgumentException("the body is not UTF-8 text", e);
        }
    }

    /** For printing: the text, or else every byte in hex, so that nothing is lost. */
    public static String show(byte[] body) {
        try {
            return of(body);
        } catch (IllegalArgumentException notText) {
            return "(not UTF-8) " + HexFormat.of().formatHex(body);
        }
    }
}
