package workshop.common;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.MalformedFrameException;
import com.rabbitmq.client.impl.Frame;
import com.rabbitmq.client.impl.SocketFrameHandler;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Reads every message that RabbitMQ delivers. The client drops the connection over headers that the broker has grown
 * past the agreed frame size, or that are nested too deeply. It would do so at each delivery of that one message.
 */
final class TolerantSocket extends SocketFrameHandler {
    private static final int LARGEST_FRAME = 64 << 20;
    private static final byte[] RAW_HEADERS = "unreadable-headers".getBytes(US_ASCII);
    private static final int FRAMES_TO_LOG_IN = 3;

    private final AtomicLong written = new AtomicLong();

    TolerantSocket(Socket socket) throws IOException {
        super(socket);
    }

    @Override
    public void writeFrame(Frame frame) throws IOException {
        written.incrementAndGet();
        super.writeFrame(frame);
    }

    /** Null if nothing came in time, which is how the client counts missed heartbeats. */
    @Override
    public @Nullable Frame readFrame() throws IOException {
        DataInputStream in = getInputStream();
        int type = -1;
        try {
            type = in.readUnsignedByte();
            int channel = in.readUnsignedShort();
            int size = in.readInt();
            boolean plausible = size >= 0 && size <= LARGEST_FRAME;
            byte[] payload = new byte[plausible ? size : 0];
            in.readFully(payload);
            if (!plausible || in.readUnsignedByte() != AMQP.FRAME_END) {
                throw new MalformedFrameException("This is not AMQP 0-9-1");
            }
            return new Frame(type, channel, type == AMQP.FRAME_HEADER ? readable(payload) : payload);
        } catch (IOException e) {
            if (e instanceof SocketTimeoutException && type < 0) {
                return null;
            } else if (written.get() == FRAMES_TO_LOG_IN || written.get() == FRAMES_TO_LOG_IN + 1) {
                // The client starts to watch a recovered connection a moment after the log-in. If it heard of the
                // loss before that, it would never reconnect again.
                LockSupport.parkNanos(SECONDS.toNanos(1));
            }
            throw e;
        }
    }

    /** A message's properties. Headers that the client cannot parse become one header that holds all their bytes. */
    private static byte[] readable(byte[] properties) {
        ByteBuffer in = ByteBuffer.wrap(properties).position(12); // behind the class, the weight and the body's size
        int present = in.getShort(); // a bit for each property: content type, content encoding, headers, ...
        try {
            if ((present & 1 << 13) != 0) {
                var unused = new AMQP.BasicProperties(
                        new DataInputStream(new ByteArrayInputStream(properties, 2, properties.length)));
            }
            return properties;
        } catch (IOException | RuntimeException | StackOverflowError e) {
            LoggerFactory.getLogger(TolerantSocket.class)
                    .warn("A message's headers stay bytes, in unreadable-headers: {}", Diagnosis.detail(e));
            for (int texts = Integer.bitCount(present & 0b11 << 14); texts > 0; texts--) {
                in.get(new byte[Byte.toUnsignedInt(in.get())]);
            }
            int added = RAW_HEADERS.length + 6; // a length, the name with its length, and the type "bytes"
            return ByteBuffer.allocate(properties.length + added)
                    .put(properties, 0, in.position())
                    .putInt(in.getInt(in.position()) + added)
                    .put((byte) RAW_HEADERS.length)
                    .put(RAW_HEADERS)
                    .put((byte) 'x')
                    .put(in)
                    .array();
        }
    }
}
