package workshop.simple.exercise;

/**
 * Turns an order's text into a message body and back. The shop uses UTF-8, and this works wherever that is Java's
 * default charset, as it normally is from Java 18. But an old script starts the warehouse's Java with
 * -Dfile.encoding=ISO-8859-1, and there "crème brûlée" arrives as "crÃ¨me brÃ»lÃ©e".
 */
public final class TextCodec {
    private TextCodec() {}

    // TODO: make both methods give the same result on every machine.
    public static byte[] toBody(String text) {
        return text.getBytes();
    }

    public static String fromBody(byte[] body) {
        return new String(body);
    }
}
