package workshop.deadletter.parking;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The properties and body of a message, and what can be done when they cannot be published as they are. */
@SuppressWarnings("ArrayRecordComponent") // never compared, and a body is too large to copy for nothing
record Content(AMQP.BasicProperties properties, byte[] body) {
    private static final String WRAPPED = "application/x-parked-message";

    /** U+FFFD takes three bytes, so a text with many of them can outgrow the 255 bytes that a property may have. */
    Content withShortTexts() {
        AMQP.BasicProperties shorter = properties
                .builder()
                .messageId(shorten(properties.getMessageId()))
                .correlationId(shorten(properties.getCorrelationId()))
                .replyTo(shorten(properties.getReplyTo()))
                .type(shorten(properties.getType()))
                .appId(shorten(properties.getAppId()))
                .clusterId(shorten(properties.getClusterId()))
                .contentType(shorten(properties.getContentType()))
                .contentEncoding(shorten(properties.getContentEncoding()))
                .build();
        return new Content(shorter, body);
    }

    private static @Nullable String shorten(@Nullable String text) {
        return text != null && text.getBytes(UTF_8).length > 255 ? text.substring(0, 255 / 3) : text;
    }

    /** Without the broker's long record of deaths. Its headers for the last queue and the last reason stay. */
    Content withShortHistory() {
        Map<String, Object> headers = Copies.headersOf(properties);
        headers.keySet().removeIf(name -> name.matches("x-death|x-first-death-.*|x-last-death-exchange"));
        return new Content(properties.builder().headers(headers).build(), body);
    }

    /** A message whose body holds this whole message. A body can span many frames, and headers cannot. */
    Content wrapped() throws IOException {
        ByteArrayOutputStream whole = new ByteArrayOutputStream();
        whole.write(properties.toFrame(/* channelNumber= */ 0, body.length).getPayload());
        whole.write(body);
        AMQP.BasicProperties wrapper = new AMQP.BasicProperties.Builder()
                .contentType(WRAPPED)
                .messageId(properties.getMessageId())
                .deliveryMode(2)
                .build();
        return new Content(wrapper, whole.toByteArray());
    }

    /** Undoes {@link #wrapped}. Any other message is returned as it is. */
    Content unwrapped() {
        if (!WRAPPED.equals(properties.getContentType())) {
            return this;
        }
        try (DataInputStream whole = new DataInputStream(new ByteArrayInputStream(body))) {
            whole.skipNBytes(2); // the frame starts with the number of its AMQP class
            AMQP.BasicProperties inner = new AMQP.BasicProperties(whole);
            byte[] innerBody = whole.readAllBytes();
            return inner.getBodySize() == innerBody.length ? new Content(inner, innerBody) : this;
        } catch (IOException | RuntimeException notOurs) {
            return this;
        }
    }
}
