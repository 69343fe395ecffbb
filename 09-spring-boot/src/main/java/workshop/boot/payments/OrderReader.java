package workshop.boot.payments;

import static java.util.Objects.requireNonNullElse;

import java.util.regex.Pattern;
import org.springframework.amqp.core.Message;
import org.springframework.stereotype.Component;
import org.springframework.util.Assert;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Reads a message as JSON. No header chooses the class, and nothing is ever read as a serialised Java object. */
@Component
class OrderReader {
    static final String TYPE = "order.placed";
    private static final int VERSION = 1;
    private static final Pattern JSON = Pattern.compile("(?i)application/json\\s*(;.*)?");

    /** U+FFFD stands for bytes that were not UTF-8. Two different ids could then look the same. */
    private static final Pattern ID = Pattern.compile("[^\\p{Cc}\\x{FFFD}]+");

    private final JsonMapper json;

    OrderReader(JsonMapper json) {
        this.json = json;
    }

    /** Throws if this service can never handle the message. */
    Payment read(Message message) {
        String id = requireNonNullElse(message.getMessageProperties().getMessageId(), "");
        String contentType = String.valueOf(message.getMessageProperties().getContentType());
        Assert.isTrue(!id.isBlank() && ID.matcher(id).matches(), "the message id is missing or is not printable text");
        Assert.isTrue(JSON.matcher(contentType).matches(), "the content type is not application/json");

        JsonNode event = json.readTree(message.getBody());
        Assert.isTrue(TYPE.equals(event.path("type").stringValue("")), "the type is not " + TYPE);
        Assert.isTrue(event.path("version").intValue(0) == VERSION, "the version is not " + VERSION);
        return new Payment(id, json.treeToValue(event, OrderPlaced.class));
    }
}
