package workshop.lab.journal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP;
import java.util.zip.CRC32C;

/**
 * A message as the journal keeps it.
 *
 * @param properties without the headers, if they take more than {@link #HEADER_BYTES_KEPT}
 * @param start the first {@link #BODY_BYTES_KEPT} bytes of the body
 * @param checksum the CRC-32C of the whole body
 */
@SuppressWarnings("ArrayRecordComponent") // bodies are compared by size and checksum
public record Message(
        String exchange, String routingKey, AMQP.BasicProperties properties, byte[] start, long size, int checksum) {
    public static final int BODY_BYTES_KEPT = 1_024;
    public static final int HEADER_BYTES_KEPT = 4_096;

    /** The {@link #checksum} that a message with this body has. */
    public static int checksumOf(byte[] body) {
        CRC32C checksum = new CRC32C();
        checksum.update(body);
        return (int) checksum.getValue();
    }

    public boolean isPersistent() {
        return Integer.valueOf(2).equals(properties.getDeliveryMode());
    }

    /** The start of the body, for people to read. */
    public String text() {
        return new String(start, UTF_8);
    }

    /** Its id, or else the start of its body. */
    public String name() {
        String id = properties.getMessageId();
        return id == null || id.isEmpty() ? text() : id;
    }
}
