package workshop.durability.spill;

import com.rabbitmq.client.AMQP;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Objects;

/** A message's properties as bytes, in AMQP's own encoding, so that every header keeps its type. */
final class StoredProperties {
    private StoredProperties() {}

    /** Throws IllegalArgumentException if the client has already altered a property, so that a copy would differ. */
    static byte[] encode(AMQP.BasicProperties properties) {
        // The client reads these as text, and puts U+FFFD in place of bytes that are not UTF-8.
        Map<String, Object> headers = Objects.requireNonNullElse(properties.getHeaders(), Map.of());
        String readAsText = properties.builder().headers(null).build() + " " + headers.keySet();
        if (readAsText.contains("\uFFFD")) {
            throw new IllegalArgumentException("the message id or another property is not UTF-8");
        }
        try {
            return properties.toFrame(/* channelNumber= */ 0, /* bodySize= */ 0).getPayload();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static AMQP.BasicProperties decode(byte[] bytes) {
        try (DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes))) {
            in.readShort(); // the class id, which is always that of "basic"
            return new AMQP.BasicProperties(in);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
