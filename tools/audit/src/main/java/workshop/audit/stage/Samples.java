package workshop.audit.stage;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import workshop.lab.journal.Message;

/** The messages that the audit makes up. No id comes twice, even in two audits, since a program may remember ids. */
public final class Samples {
    /** Each sample names this queue for its reply, so that a server can answer. */
    public static final String REPLIES = "audit.replies";

    private static final String ID = "{{id}}";
    private static final int LARGEST_BODY = 16 * 1_024 * 1_024;

    @SuppressWarnings("ArrayRecordComponent") // never compared
    public record Sample(AMQP.BasicProperties properties, byte[] body) {
        public String id() {
            return properties.getMessageId();
        }
    }

    /** One character for each byte, so that a binary file stays as it is. */
    private final String template;

    private final String contentType;
    private final String prefix =
            "audit-%06x-".formatted(ThreadLocalRandom.current().nextInt(1 << 24));
    private int made;

    Samples(@Nullable Path file) {
        byte[] bytes = file == null ? ID.getBytes(UTF_8) : withoutByteOrderMark(read(file));
        template = new String(bytes, ISO_8859_1);
        if (file != null
                && (file.toString().endsWith(".json") || template.strip().matches("(?s)(\\{\\s*\"|\\[).*[}\\]]"))) {
            contentType = "application/json";
        } else {
            boolean isText = Arrays.equals(new String(bytes, UTF_8).getBytes(UTF_8), bytes);
            contentType = isText ? "text/plain" : "application/octet-stream";
        }
    }

    public Sample next() {
        return sample(template, "");
    }

    /** Neither UTF-8 nor JSON nor a number. */
    public Sample malformed() {
        return sample("{\"\377\376" + ID, "-malformed");
    }

    private synchronized Sample sample(String body, String suffix) {
        String id = prefix + ++made + suffix;
        AMQP.BasicProperties properties = new AMQP.BasicProperties.Builder()
                .messageId(id)
                .correlationId(id)
                .replyTo(REPLIES)
                .contentType(contentType)
                .deliveryMode(2)
                .build();
        return new Sample(properties, body.replace(ID, id).getBytes(ISO_8859_1));
    }

    /** Empty if the message is no sample, and the journal has kept only the start of it. */
    public Optional<Sample> copyOf(Message message) {
        if (message.name().startsWith(prefix)) {
            return Optional.of(new Sample(
                    message.properties(), template.replace(ID, message.name()).getBytes(ISO_8859_1)));
        }
        return Optional.of(new Sample(message.properties(), message.start()))
                .filter(copy -> copy.body().length == message.size());
    }

    /** Windows tools save text with such a mark, or as UTF-16. A consumer expects plain UTF-8. */
    private static byte[] withoutByteOrderMark(byte[] bytes) {
        for (Charset charset : List.of(UTF_8, UTF_16LE, UTF_16BE)) {
            String text = new String(bytes, charset);
            if (text.startsWith("\uFEFF") && Arrays.equals(text.getBytes(charset), bytes)) {
                return text.substring(1).getBytes(UTF_8);
            }
        }
        return bytes;
    }

    private static byte[] read(Path file) {
        try {
            if (!Files.isRegularFile(file) || Files.size(file) > LARGEST_BODY) {
                throw new CouldNotTell("--message needs a file of at most 16 MiB, and " + file + " is none.");
            }
            return Files.readAllBytes(file);
        } catch (IOException e) {
            throw new CouldNotTell("Cannot read the file of --message: " + e);
        }
    }
}
