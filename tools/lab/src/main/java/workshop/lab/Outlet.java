package workshop.lab;

import java.io.IOException;
import java.net.Socket;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Writes to a socket: at once, or in order after a delay. Like a real network, it holds only so much. */
final class Outlet {
    private static final int BYTES_ON_THE_WAY = 4 * 1_024 * 1_024;

    private final Socket socket;
    private final Semaphore room = new Semaphore(BYTES_ON_THE_WAY);
    private @Nullable ExecutorService delayedWriter;

    Outlet(Socket socket) throws IOException {
        this.socket = socket;
        socket.setTcpNoDelay(true);
    }

    synchronized void write(byte[] bytes, long delayNanos) {
        if (delayedWriter == null && delayNanos == 0) {
            writeNow(bytes);
            return;
        }
        if (delayedWriter == null) {
            delayedWriter = Executors.newSingleThreadExecutor(Link::daemon);
        }
        long due = System.nanoTime() + delayNanos;
        int space = Math.min(bytes.length, BYTES_ON_THE_WAY);
        room.acquireUninterruptibly(space);
        delayedWriter.execute(() -> {
            while (due - System.nanoTime() > 0) {
                LockSupport.parkNanos(due - System.nanoTime());
            }
            writeNow(bytes);
            room.release(space);
        });
    }

    void awaitWritten() {
        room.acquireUninterruptibly(BYTES_ON_THE_WAY);
        room.release(BYTES_ON_THE_WAY);
    }

    /** Waits for what is on its way, and ends the thread that delays. */
    synchronized void finish() {
        awaitWritten();
        if (delayedWriter != null) {
            delayedWriter.shutdown();
            delayedWriter = null;
        }
    }

    private void writeNow(byte[] bytes) {
        try {
            socket.getOutputStream().write(bytes);
        } catch (IOException receiverIsGone) {
            // The other direction reads what the receiver sent last, and then ends the connection.
        }
    }
}
