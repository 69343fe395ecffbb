package workshop.cli.judge;

import java.io.OutputStream;
import java.io.PrintStream;
import java.util.concurrent.atomic.AtomicLong;

/** One check's {@code System.out}. Closing it closes nothing, and a flood is cut off. */
final class AnswerOutput extends OutputStream {
    private static final long MOST_BYTES = 20_000_000;
    /** A write costs time even if it is short. With this, the limit is some 400,000 lines. */
    private static final int BYTES_PER_WRITE = 40;

    private final AtomicLong written = new AtomicLong();
    private final PrintStream target;
    private final Runnable onFlood;

    AnswerOutput(PrintStream target, Runnable onFlood) {
        this.target = target;
        this.onFlood = onFlood;
    }

    @Override
    public void write(int oneByte) {
        write(new byte[] {(byte) oneByte}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
        if (written.addAndGet((long) length + BYTES_PER_WRITE) > MOST_BYTES) {
            onFlood.run();
        } else {
            target.write(bytes, offset, length);
        }
    }
}
