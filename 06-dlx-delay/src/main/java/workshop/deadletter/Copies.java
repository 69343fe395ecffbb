package workshop.deadletter;

import com.rabbitmq.client.AMQP;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;

/** What a message may keep when it is published again, and how to show one that cannot be trusted. */
public final class Copies {
    /** CC would route the copy to further queues. The others describe the original's journey. */
    private static final Pattern STALE =
            Pattern.compile("CC|attempts|parked-(from|reason)|x-(delivery|acquired)-count|x-((first|last)-)?death.*");

    private Copies() {}

    public static Map<String, Object> headersOf(AMQP.BasicProperties properties) {
        return Objects.requireNonNullElse(properties.getHeaders(), Map.of());
    }

    /** A copy that can be changed. */
    public static Map<String, Object> freshHeaders(Map<String, ?> original) {
        Map<String, Object> headers = new HashMap<>(original);
        headers.keySet().removeIf(STALE.asMatchPredicate());
        return headers;
    }

    public static AMQP.BasicProperties properties(AMQP.BasicProperties original, Map<String, Object> headers) {
        return original.builder()
                .headers(headers)
                .expiration(null) // it would cut a delay short, or expire in the parking queue
                .userId(null) // the broker refuses any but the publisher's own
                .build();
    }

    /** One short line, whatever the text holds. */
    public static String brief(String text) {
        return (text.length() > 200 ? text.substring(0, 200) + "..." : text).replaceAll("\\p{Cc}", "?");
    }
}
