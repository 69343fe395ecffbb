package workshop.lab.journal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.impl.AMQImpl;
import com.rabbitmq.client.impl.Method;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Reads the commands out of the bytes that one side of a connection sends. It changes no byte. */
@SuppressWarnings("ByteBufferBackingArray") // callers allocate or wrap their buffers
public final class Decoder {
    /** A frame starts with its type, its channel and the size of its payload. One end byte follows the payload. */
    private static final int FRAME_START = 7;

    private static final int LARGEST_PAYLOAD = 16 * 1_024 * 1_024;
    private static final int GREETING_LENGTH = 8;
    private static final int TLS_HANDSHAKE = 0x16;

    private final Map<Integer, Content> unfinishedByChannel = new HashMap<>();
    private boolean awaitsGreeting;
    private volatile @Nullable String whyUndecoded;

    /** Only a client starts by naming the protocol. */
    public Decoder(boolean ofClient) {
        awaitsGreeting = ofClient;
    }

    /** Why it has given up, such as "TLS", or null as long as it decodes. */
    public @Nullable String whyUndecoded() {
        return whyUndecoded;
    }

    public void giveUp(String why) {
        whyUndecoded = why;
    }

    /**
     * Moves the buffer's position past the next frame, or leaves it if that frame is not whole yet. Once the decoder has
     * given up, it moves past everything.
     *
     * @return the command that this frame completes, if any
     */
    public @Nullable Command next(ByteBuffer bytes) {
        Command command = null;
        try {
            if (whyUndecoded == null && bytes.hasRemaining()) {
                command = awaitsGreeting ? greeting(bytes) : frame(bytes);
            }
        } catch (IOException | RuntimeException malformed) {
            giveUp("bytes that are not AMQP 0-9-1");
        }
        if (whyUndecoded != null) {
            bytes.position(bytes.limit());
        }
        return command;
    }

    private @Nullable Command greeting(ByteBuffer bytes) throws IOException {
        int length = Math.min(GREETING_LENGTH, bytes.remaining());
        String soFar = new String(bytes.array(), bytes.position(), length, ISO_8859_1);
        if (soFar.charAt(0) == TLS_HANDSHAKE) {
            giveUp("TLS");
        } else if (soFar.matches("(?s)AMQP.\1\0\0")) {
            giveUp("AMQP 1.0");
        } else if (soFar.equals("AMQP\0\0\11\1") || soFar.equals("AMQP\1\1\0\11")) { // RabbitMQ takes both for 0-9-1
            bytes.position(bytes.position() + length);
            awaitsGreeting = false;
        } else {
            require(length < GREETING_LENGTH && (soFar.startsWith("AMQP") || "AMQP".startsWith(soFar)));
        }
        return null;
    }

    private @Nullable Command frame(ByteBuffer bytes) throws IOException {
        int start = bytes.position();
        int type = bytes.get(start);
        require((type >= AMQP.FRAME_METHOD && type <= AMQP.FRAME_BODY) || type == AMQP.FRAME_HEARTBEAT);
        if (bytes.remaining() < FRAME_START) {
            return null;
        }
        int channel = Short.toUnsignedInt(bytes.getShort(start + 1));
        int size = bytes.getInt(start + 3);
        require(size >= 0 && size <= LARGEST_PAYLOAD);
        if (bytes.remaining() <= FRAME_START + size) {
            return null;
        }
        require(bytes.get(start + FRAME_START + size) == (byte) AMQP.FRAME_END);
        bytes.position(start + FRAME_START + size + 1);
        return type == AMQP.FRAME_HEARTBEAT ? null : payload(type, channel, bytes.array(), start + FRAME_START, size);
    }

    /** A message is a method frame, a header frame and body frames. Other channels' frames may come in between. */
    private @Nullable Command payload(int type, int channel, byte[] bytes, int offset, int size) throws IOException {
        if (type == AMQP.FRAME_METHOD) {
            Method method = AMQImpl.readMethodFrom(stream(bytes, offset, size));
            if (!method.hasContent()) {
                return new Command(channel, method, null);
            }
            unfinishedByChannel.put(channel, new Content(method));
            return null;
        }
        Content content = unfinishedByChannel.get(channel);
        if (content == null) {
            throw new IOException("content without a method");
        } else if (type == AMQP.FRAME_HEADER) {
            content.begin((AMQP.BasicProperties) AMQImpl.readContentHeaderFrom(stream(bytes, offset, size)), size);
        } else {
            content.add(bytes, offset, size);
        }
        if (content.received < content.size) {
            return null;
        }
        unfinishedByChannel.remove(channel);
        return new Command(channel, content.method, content.toMessage());
    }

    private static DataInputStream stream(byte[] bytes, int offset, int size) {
        return new DataInputStream(new ByteArrayInputStream(bytes, offset, size));
    }

    private static void require(boolean wellFormed) throws IOException {
        if (!wellFormed) {
            throw new IOException("not a frame");
        }
    }

    /** A message whose frames are still coming. */
    private static final class Content {
        final Method method;
        long size;
        long received;
        private final CRC32C checksum = new CRC32C();
        private AMQP.@Nullable BasicProperties properties;
        private byte[] start = new byte[0];

        Content(Method method) {
            this.method = method;
        }

        void begin(AMQP.BasicProperties all, int headerBytes) {
            size = all.getBodySize();
            start = new byte[(int) Math.min(size, Message.BODY_BYTES_KEPT)];
            properties = headerBytes > Message.HEADER_BYTES_KEPT
                    ? all.builder().headers(null).build()
                    : all;
        }

        void add(byte[] bytes, int offset, int length) {
            if (received < start.length) {
                System.arraycopy(bytes, offset, start, (int) received, Math.min(length, start.length - (int) received));
            }
            checksum.update(bytes, offset, length);
            received += length;
        }

        Message toMessage() throws IOException {
            if (method instanceof AMQP.Basic.Publish publish) {
                return toMessage(publish.getExchange(), publish.getRoutingKey());
            } else if (method instanceof AMQP.Basic.Deliver deliver) {
                return toMessage(deliver.getExchange(), deliver.getRoutingKey());
            } else if (method instanceof AMQP.Basic.GetOk got) {
                return toMessage(got.getExchange(), got.getRoutingKey());
            }
            AMQP.Basic.Return returned = (AMQP.Basic.Return) method;
            return toMessage(returned.getExchange(), returned.getRoutingKey());
        }

        private Message toMessage(String exchange, String routingKey) throws IOException {
            if (properties == null) {
                throw new IOException("a body without a header");
            }
            return new Message(exchange, routingKey, properties, start, size, (int) checksum.getValue());
        }
    }
}
