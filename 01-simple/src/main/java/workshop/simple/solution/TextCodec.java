package workshop.simple.solution;

import static java.nio.charset.StandardCharsets.UTF_8;

import workshop.common.Text;

/** Turns an order's text into a message body and back. It names the charset, so every machine does the same. */
public final class TextCodec {
    private TextCodec() {}

    public static byte[] toBody(String text) {
        return text.getBytes(UTF_8);
    }

    /** Throws if the body is not UTF-8. The String constructor would replace such bytes without a word. */
    public static String fromBody(byte[] body) {
        return Text.of(body);
    }
}
