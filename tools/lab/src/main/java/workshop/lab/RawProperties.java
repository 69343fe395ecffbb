package workshop.lab;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.impl.ContentHeaderPropertyWriter;
import java.io.IOException;
import java.util.Arrays;
import java.util.Date;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Properties with an id of any bytes, as clients in other languages send. The Java client writes only UTF-8. They are
 * for {@code basicPublish} alone: their getters and {@code builder()} show nothing.
 */
public final class RawProperties extends AMQP.BasicProperties {
    private static final int MAX_ID_BYTES = 255;

    /** In their order on the wire. */
    private final List<@Nullable Object> values;

    /** The id, and nothing else. */
    public RawProperties(byte... id) {
        this(new AMQP.BasicProperties(), id);
    }

    /** The id in place of that of the others, which may be {@code MessageProperties.PERSISTENT_BASIC}, for one. */
    public RawProperties(AMQP.BasicProperties others, byte... id) {
        if (id.length > MAX_ID_BYTES) {
            throw new IllegalArgumentException("An id has at most " + MAX_ID_BYTES + " bytes, not " + id.length + ".");
        }
        values = Arrays.asList(
                others.getContentType(),
                others.getContentEncoding(),
                others.getHeaders(),
                others.getDeliveryMode(),
                others.getPriority(),
                others.getCorrelationId(),
                others.getReplyTo(),
                others.getExpiration(),
                id.clone(),
                others.getTimestamp(),
                others.getType(),
                others.getUserId(),
                others.getAppId(),
                others.getClusterId());
    }

    @Override
    @SuppressWarnings("unchecked") // the only map is that of the headers
    public void writePropertiesTo(ContentHeaderPropertyWriter writer) throws IOException {
        for (Object value : values) {
            writer.writePresence(value != null);
        }
        writer.finishPresence();
        for (Object value : values) {
            if (value instanceof String text) {
                writer.writeShortstr(text);
            } else if (value instanceof Integer number) {
                writer.writeOctet(number);
            } else if (value instanceof Date time) {
                writer.writeTimestamp(time);
            } else if (value instanceof Map<?, ?> headers) {
                writer.writeTable((Map<String, Object>) headers);
            } else if (value instanceof byte[] id) {
                writer.writeOctet(id.length);
                for (byte each : id) {
                    writer.writeOctet(each);
                }
            }
        }
    }
}
