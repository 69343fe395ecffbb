package workshop.common;

import com.rabbitmq.client.impl.Frame;
import com.rabbitmq.client.impl.SocketFrameHandler;
import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.Socket;

/**
 * A publisher's socket, plain or TLS. The client makes a system call for each message; this makes one for a burst. It
 * can also be closed while a write is stuck, as under an alarm, since the buffer that {@code close} flushes stays empty.
 */
final class BurstSocket extends SocketFrameHandler {
    private final DataOutputStream buffer;
    private boolean inBurst;

    BurstSocket(Socket socket) throws IOException {
        super(socket);
        buffer = new DataOutputStream(new BufferedOutputStream(socket.getOutputStream(), 16 << 10));
    }

    @Override
    public synchronized void writeFrame(Frame frame) throws IOException {
        frame.writeTo(buffer);
        if (!inBurst) {
            buffer.flush();
        }
    }

    /** During a burst, frames go out only when the buffer is full. */
    synchronized void setInBurst(boolean inBurst) throws IOException {
        this.inBurst = inBurst;
        buffer.flush();
    }
}
