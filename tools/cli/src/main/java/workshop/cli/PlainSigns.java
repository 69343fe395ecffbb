package workshop.cli;

import java.io.PrintStream;
import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;

/** Output for a console that lacks some of our signs. Java would print "?" for each, so a pass would look like a failure. */
final class PlainSigns extends PrintStream {
    private static final String SIGNS = "✓✗·▁▂▃▄▅▆▇█";
    private static final String PLAIN = "+x.12345678";

    private PlainSigns(PrintStream console, Charset charset) {
        super(console, /* autoFlush= */ true, charset);
    }

    /** The same stream if it can show them all. */
    static PrintStream ifNeeded(PrintStream console, Charset charset) {
        return charset.newEncoder().canEncode(SIGNS) ? console : new PlainSigns(console, charset);
    }

    /** {@code println} and {@code printf} come through here too. */
    @Override
    public void print(@Nullable String text) {
        String plain = String.valueOf(text);
        for (int i = 0; i < SIGNS.length(); i++) {
            plain = plain.replace(SIGNS.charAt(i), PLAIN.charAt(i));
        }
        super.print(plain);
    }
}
