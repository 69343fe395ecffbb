package workshop.simple.solution;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * Turns an order's text into a message body and back. It names the charset, so the machine has no say.
 */
public final class TextCodec {
    private TextCodec() {}

    public static byte[] toBody(String text) {
        return text.getBytes(UTF_8);
    }

    public static String fromBody(byte[] body) {
        return new String(body, UTF_8);
    }
}
