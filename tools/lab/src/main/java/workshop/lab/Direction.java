package workshop.lab;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import workshop.lab.journal.Command;
import workshop.lab.journal.Decoder;
import workshop.lab.journal.Event;

/**
 * One direction of a {@link Wire}. One thread reads, records and writes, so a receiver that stops reading stops the sender
 * too. An event is in the journal before the receiver can answer it.
 */
@SuppressWarnings("ByteBufferBackingArray") // the buffer is allocated here
final class Direction {
    private final Wire wire;
    private final boolean fromClient;
    private final InputStream input;
    private final Outlet outlet;
    private final Decoder decoder;
    private final Thread thread = Link.daemon(this::relay);
    private volatile boolean swallowing;
    private volatile boolean busy;

    private ByteBuffer bytes = ByteBuffer.allocate(65_536);
    /** The buffer is written up to one place, and may be written up to the other. */
    private int written;

    private int allowed;

    Direction(Wire wire, boolean fromClient, Socket from, Socket to) throws IOException {
        this.wire = wire;
        this.fromClient = fromClient;
        input = from.getInputStream();
        outlet = new Outlet(to);
        decoder = new Decoder(fromClient);
    }

    void start() {
        thread.start();
    }

    /** There is no way back: TCP never loses bytes from the middle. */
    void swallow() {
        swallowing = true;
    }

    boolean isSwallowing() {
        return swallowing;
    }

    boolean isOwnThread() {
        return Thread.currentThread().equals(thread);
    }

    void send(byte[] frames) {
        outlet.write(frames, wire.link.oneWayNanos);
    }

    /** Waits until all that the sender has written so far is recorded, and passed on or swallowed. */
    void catchUp() {
        if (!isOwnThread()) {
            awaitBriefly(() -> nothingToRead() && !busy);
        }
    }

    /** Before a cut, so that the journal shows what was lost. A direction that still writes could be held up. */
    void catchUpIfSwallowing() {
        if (swallowing) {
            catchUp();
        }
    }

    /** Gives up after two seconds: under an alarm or a flood, the link never comes to rest. */
    static void awaitBriefly(BooleanSupplier condition) {
        long deadline = System.nanoTime() + SECONDS.toNanos(2);
        while (!condition.getAsBoolean() && System.nanoTime() - deadline < 0) {
            LockSupport.parkNanos(100_000);
        }
    }

    private boolean nothingToRead() {
        try {
            return input.available() == 0;
        } catch (IOException closed) {
            return true;
        }
    }

    private void relay() {
        try {
            while (read()) {
                passOnWholeFrames();
                wire.closeIfGoodbyeIsAnswered();
                busy = false;
            }
            allowed = swallowing ? 0 : bytes.position(); // a last frame that is not whole
            flush();
        } catch (IOException closed) {
            // a cut, or the sender's own
        } finally {
            outlet.finish();
            wire.directionEnded();
            busy = false;
        }
    }

    /** Waits for one byte only. So until {@code busy} is set, {@link #catchUp} still sees the rest in the socket. */
    private boolean read() throws IOException {
        int first = input.read();
        busy = true;
        if (first < 0) {
            return false;
        }
        if (!bytes.hasRemaining()) {
            bytes = ByteBuffer.allocate(2 * bytes.capacity()).put(bytes.flip());
        }
        bytes.put((byte) first);
        if (input.available() > 0) {
            int count = input.read(bytes.array(), bytes.position(), bytes.remaining());
            bytes.position(bytes.position() + Math.max(0, count));
        }
        return true;
    }

    private void passOnWholeFrames() {
        bytes.flip();
        for (int start = -1; bytes.position() > start && bytes.hasRemaining(); ) {
            start = bytes.position();
            Command command = decoder.next(bytes);
            passOn(command == null ? List.of() : wire.conversation.interpret(command, fromClient));
        }
        String why = decoder.whyUndecoded();
        if (why != null) {
            (fromClient ? wire.replies : wire.requests).decoder.giveUp(why);
            wire.conversation.undecoded(why);
        }
        flush();
        bytes.compact();
        written = 0;
        allowed = 0;
    }

    private void passOn(List<Event> events) {
        if (!swallowing) {
            springTraps(events, /* passed= */ false);
        }
        boolean swallowed = swallowing;
        for (Event event : events) {
            wire.conversation.record(event, swallowed);
        }
        if (!swallowed) {
            allowed = bytes.position();
            springTraps(events, /* passed= */ true);
        }
    }

    private void springTraps(List<Event> events, boolean passed) {
        for (Trap trap : wire.link.traps) {
            Event moment = trap.claim(events, passed);
            if (moment != null) {
                flush();
                outlet.awaitWritten();
                trap.strike(moment);
            }
        }
    }

    private void flush() {
        if (allowed > written) {
            send(Arrays.copyOfRange(bytes.array(), written, allowed));
            written = allowed;
        }
    }
}
