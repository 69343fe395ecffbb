package workshop.lab.journal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.impl.AMQImpl;
import com.rabbitmq.client.impl.Frame;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.zip.CRC32C;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Size;

@SuppressWarnings("ByteBufferBackingArray") // every buffer here wraps an array
class DecoderTest {
    private static final byte[] GREETING = "AMQP\0\0\11\1".getBytes(ISO_8859_1);

    /** A client's bytes, and a description of each message in the order in which its last frame comes. */
    private record Sent(ByteBuffer bytes, List<String> messages) {}

    @Property(tries = 300, seed = "1")
    void messagesAreReadWholeWhereverTheBytesAreSplit(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        Sent sent = interleavedPublishes(random);
        Decoder decoder = new Decoder(/* ofClient= */ true);

        List<Command> commands = feed(decoder, sent.bytes(), random);

        assertThat(commands)
                .map(command -> describe(command.channel(), command.message()))
                .isEqualTo(sent.messages());
        assertThat(decoder.whyUndecoded()).isNull();
        assertThat(sent.bytes().remaining()).isZero();
    }

    @Property(tries = 1_000, seed = "2")
    void damagedBytesNeverThrowAndNeverChange(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        ByteBuffer bytes = interleavedPublishes(random).bytes();
        for (int damage = 0; damage < 3; damage++) {
            bytes.put(random.nextInt(Math.min(200, bytes.limit())), (byte) random.nextInt());
        }
        byte[] before = bytes.array().clone();
        Decoder decoder = new Decoder(/* ofClient= */ true);

        feed(decoder, bytes, random);

        assertThat(bytes.array()).isEqualTo(before);
        if (decoder.whyUndecoded() != null) {
            assertThat(bytes.remaining()).as("bytes held back").isZero();
        }
    }

    @Property(tries = 500, seed = "3")
    void bytesThatAreNoAmqpAreNotHeldBack(@ForAll @Size(min = 8) byte[] noise, @ForAll long seed) {
        ByteBuffer bytes = ByteBuffer.wrap(noise);
        Decoder decoder = new Decoder(/* ofClient= */ true);

        assertThat(feed(decoder, bytes, new Random(seed))).isEmpty();

        assertThat(decoder.whyUndecoded()).isNotNull();
        assertThat(bytes.remaining()).isZero();
    }

    @Example
    void otherProtocolsAreNamed() {
        Map.of("\26\3\1", "TLS", "AMQP\3\1\0\0", "AMQP 1.0", "AMQP\0\1\0\0", "AMQP 1.0", "*", "not AMQP")
                .forEach((start, name) -> {
                    Decoder decoder = new Decoder(/* ofClient= */ true);
                    feed(decoder, ByteBuffer.wrap(start.getBytes(ISO_8859_1)), new Random(1));
                    assertThat(decoder.whyUndecoded()).contains(name);
                });
    }

    private static List<Command> feed(Decoder decoder, ByteBuffer bytes, Random random) {
        List<Command> commands = new ArrayList<>();
        int longestPiece = 1 << random.nextInt(12);
        for (bytes.limit(0); bytes.limit() < bytes.capacity(); ) {
            bytes.limit(Math.min(bytes.capacity(), bytes.limit() + 1 + random.nextInt(longestPiece)));
            for (int start = -1; bytes.position() > start; ) {
                start = bytes.position();
                Command command = decoder.next(bytes);
                if (command != null) {
                    commands.add(command);
                }
            }
        }
        return commands;
    }

    /** One message on each of a few channels, with their frames and some heartbeats mixed. */
    private static Sent interleavedPublishes(Random random) throws IOException {
        record Pending(Deque<Frame> frames, String description) {}
        List<Pending> pending = new ArrayList<>();
        for (int channel = 40_000, last = channel + random.nextInt(4); channel <= last; channel++) {
            byte[] body = new byte[random.nextBoolean() ? random.nextInt(3) : random.nextInt(4_000)];
            random.nextBytes(body);
            var properties = new AMQP.BasicProperties.Builder()
                    .messageId("id " + channel)
                    .build();
            Deque<Frame> frames = new ArrayDeque<>();
            frames.add(new AMQImpl.Basic.Publish(0, "exchange", "key", false, false).toFrame(channel));
            frames.add(properties.toFrame(channel, body.length));
            for (int from = 0, size = 1 + random.nextInt(1_500); from < body.length; from += size) {
                frames.add(Frame.fromBodyFragment(
                        channel, ByteBuffer.wrap(body), from, Math.min(size, body.length - from)));
            }
            CRC32C checksum = new CRC32C();
            checksum.update(body);
            byte[] start = Arrays.copyOf(body, Math.min(body.length, Message.BODY_BYTES_KEPT));
            Message message = new Message("exchange", "key", properties, start, body.length, (int) checksum.getValue());
            pending.add(new Pending(frames, describe(channel, message)));
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        out.write(GREETING);
        List<String> messages = new ArrayList<>();
        while (!pending.isEmpty()) {
            Pending next = pending.get(random.nextInt(pending.size()));
            next.frames().remove().writeTo(out);
            if (next.frames().isEmpty()) {
                pending.remove(next);
                messages.add(next.description());
            }
            if (random.nextInt(5) == 0) {
                new Frame(AMQP.FRAME_HEARTBEAT, 0).writeTo(out);
            }
        }
        return new Sent(ByteBuffer.wrap(bytes.toByteArray()), messages);
    }

    private static String describe(int channel, Message message) {
        return List.of(
                        channel,
                        message.exchange(),
                        message.routingKey(),
                        message.name(),
                        message.size(),
                        message.checksum(),
                        Arrays.toString(message.start()))
                .toString();
    }
}
