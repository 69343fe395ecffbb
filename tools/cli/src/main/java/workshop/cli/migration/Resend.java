package workshop.cli.migration;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Delivery;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/** What a connection may send again, given its user and its frame size. */
record Resend(String user, int frameMax) {
    /** The message's own properties. Where the broker would refuse or misroute the copy, it changes them and says so. */
    AMQP.BasicProperties properties(Delivery message) throws IOException {
        AMQP.BasicProperties original = message.getProperties();
        Map<String, Object> headers = new HashMap<>(original.getHeaders() == null ? Map.of() : original.getHeaders());
        AMQP.BasicProperties.Builder copy = original.builder();
        if (message.getEnvelope().isRedeliver()) {
            headers.keySet().removeIf(name -> name.matches("x-(delivery|acquired)-count")); // the old queue's own
        }
        if (headers.containsKey("CC")) {
            System.out.println("  A message's CC header is now x-original-CC, or it would be routed by it again.");
            headers.put("x-original-CC", headers.remove("CC"));
        }
        if (original.getUserId() != null && !original.getUserId().equals(user)) {
            System.out.println(
                    "  A message's user id is now the header x-original-user-id: only its user may send it.");
            headers.put("x-original-user-id", original.getUserId());
            copy.userId(null);
        }
        String id = original.getMessageId();
        if ((original.builder().headers(null).build() + " " + headers.keySet()).contains("\uFFFD")) {
            System.out.println("  A message's id or another property is not UTF-8. Such bytes are now U+FFFD.");
            // Each U+FFFD takes three of the 255 bytes that an id may have.
            copy.messageId(id != null && id.getBytes(UTF_8).length > 255 ? id.substring(0, 255 / 3) : id);
        }
        if (frameMax > 0 && copy.headers(headers).build().toFrame(0, 0).size() > frameMax) {
            System.out.println("  A message's x-death headers are left out: with them it is too large to send.");
            headers.keySet().removeIf(name -> name.matches("x-(first-|last-)?death.*|x-(delivery|acquired)-count"));
        }
        return copy.headers(headers.isEmpty() ? null : headers).build();
    }
}
