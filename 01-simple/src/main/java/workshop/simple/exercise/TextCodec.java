package workshop.simple.exercise;

/**
 * Turns an order's text into a message body and back. It works on every laptop in the team. In the warehouse, whose
 * server has another default charset, "crème brûlée" arrives as "crÃ¨me brÃ»lÃ©e". The rest of the shop uses UTF-8.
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
