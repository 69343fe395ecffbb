package workshop.deadletter;

import workshop.common.Text;

/** A message that cannot be read. Trying again will not help. */
public final class Malformed extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public Malformed(String why) {
        super(why);
    }

    /** The body as text. Throws Malformed if it is not UTF-8. */
    public static String requireText(byte[] body) {
        try {
            return Text.of(body);
        } catch (IllegalArgumentException notText) {
            throw new Malformed("the body is not UTF-8 text");
        }
    }
}
