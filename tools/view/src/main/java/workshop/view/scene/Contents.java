package workshop.view.scene;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import workshop.lab.journal.Message;

/**
 * A message's body and properties, as text.
 *
 * @param body its start, in hex if it is not UTF-8
 * @param bytesShown less than the size if the body is longer than the journal keeps
 */
public record Contents(
        String name, String body, boolean hex, long size, int bytesShown, Map<String, String> properties) {
    private static final int NAME_LENGTH = 40;
    private static final int SHORT_ID = 24;
    private static final Pattern READABLE = Pattern.compile("[\\s[^\\p{Cc}\\uFFFD]]+");

    static Contents of(String name, Message message) {
        CharBuffer text = CharBuffer.allocate(message.start().length);
        boolean whole = message.start().length == message.size(); // if not, it may end in half a character
        boolean hex = UTF_8.newDecoder()
                .decode(ByteBuffer.wrap(message.start()), text, whole)
                .isError();
        String body = hex
                ? HexFormat.ofDelimiter(" ").formatHex(message.start())
                : text.flip().toString();
        return new Contents(name, body, hex, message.size(), message.start().length, properties(message));
    }

    /** A short text says more than a long id, such as a UUID, or than an id that is part of it. With neither, its size is its name. */
    static String nameOf(Message message) {
        String text = message.size() <= NAME_LENGTH ? message.text() : "";
        boolean idSaysLess = message.name().length() > SHORT_ID || text.contains(message.name());
        String name = idSaysLess && READABLE.matcher(text).matches() ? text : message.name();
        boolean tooLong = name.codePointCount(0, name.length()) > NAME_LENGTH;
        String shown = tooLong ? name.substring(0, name.offsetByCodePoints(0, NAME_LENGTH)) + "..." : name;
        return READABLE.matcher(shown).matches() ? shown : message.size() + " bytes";
    }

    private static Map<String, String> properties(Message message) {
        AMQP.BasicProperties given = message.properties();
        Map<String, @Nullable Object> all = new LinkedHashMap<>();
        all.put("exchange", message.exchange().isEmpty() ? "(default)" : message.exchange());
        all.put("routing key", message.routingKey());
        all.put("message id", given.getMessageId());
        all.put("delivery mode", message.isPersistent() ? "persistent" : "transient");
        all.put("content type", given.getContentType());
        all.put("content encoding", given.getContentEncoding());
        all.put("type", given.getType());
        all.put("priority", given.getPriority());
        all.put("expiration", given.getExpiration());
        all.put("correlation id", given.getCorrelationId());
        all.put("reply to", given.getReplyTo());
        all.put("timestamp", given.getTimestamp());
        all.put("user id", given.getUserId());
        all.put("app id", given.getAppId());
        new TreeMap<>(Copy.headers(message)).forEach((name, value) -> all.put("header " + name, value));
        Map<String, String> present = new LinkedHashMap<>();
        all.forEach((name, value) -> {
            if (value != null) {
                present.put(name, value instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : value.toString());
            }
        });
        return present;
    }
}
