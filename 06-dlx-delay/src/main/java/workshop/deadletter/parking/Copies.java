package workshop.deadletter.parking;

import com.rabbitmq.client.AMQP;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rules for publishing a received message again. */
public final class Copies {
    /** Our own header: how many attempts have failed. */
    public static final String ATTEMPTS = "attempts";
    /** Our own header on a parked copy: the queue that a replay sends it to. */
    public static final String PARKED_FROM = "parked-from";
    /** Our own header on a parked copy: why it failed. */
    public static final String PARKED_REASON = "parked-reason";

    private static final Pattern HISTORY =
            Pattern.compile("attempts|parked-(from|reason)|x-(delivery|acquired)-count|x-((first|last)-)?death.*");

    private Copies() {}

    /** The headers, in a map that you may change. */
    public static Map<String, Object> headersOf(AMQP.BasicProperties properties) {
        return new HashMap<>(Objects.requireNonNullElse(properties.getHeaders(), Map.of()));
    }

    /** The headers without those that record earlier failures. */
    public static Map<String, Object> freshHeaders(AMQP.BasicProperties properties) {
        Map<String, Object> headers = headersOf(properties);
        headers.keySet().removeIf(HISTORY.asMatchPredicate());
        return headers;
    }

    /** The properties for a copy. Three values would do harm on it, so each moves to a header "original-...". */
    public static AMQP.BasicProperties properties(AMQP.BasicProperties original, Map<String, Object> headers) {
        Map<String, Object> all = new HashMap<>(headers);
        setAside(all, "CC", all.remove("CC")); // would route the copy to further queues
        setAside(all, "expiration", original.getExpiration()); // would cut a delay short, or drop a parked message
        setAside(all, "user-id", original.getUserId()); // the broker refuses any but the publisher's own
        return original.builder()
                .headers(all.isEmpty() ? null : all)
                .expiration(null)
                .userId(null)
                .build();
    }

    private static void setAside(Map<String, Object> headers, String name, @Nullable Object value) {
        if (value != null) {
            headers.put("original-" + name, value);
        }
    }

    /**
     * The client reads ids, header names and other short texts as UTF-8, and replaces any other bytes with U+FFFD. A
     * copy would carry the replacement. Only the broker still has the real bytes.
     */
    public static boolean hasUnreadableText(AMQP.BasicProperties p) {
        return Stream.of(
                        p.getMessageId(),
                        p.getCorrelationId(),
                        p.getReplyTo(),
                        p.getType(),
                        p.getAppId(),
                        p.getClusterId(),
                        p.getContentType(),
                        p.getContentEncoding(),
                        p.getHeaders())
                .anyMatch(Copies::isUnreadable);
    }

    /** The text of a header's value arrives as a LongString, which keeps its bytes. So only names are at risk. */
    private static boolean isUnreadable(@Nullable Object value) {
        if (value instanceof Map<?, ?> table) {
            return Stream.concat(table.keySet().stream(), table.values().stream())
                    .anyMatch(Copies::isUnreadable);
        } else if (value instanceof List<?> items) {
            return items.stream().anyMatch(Copies::isUnreadable);
        }
        return value instanceof String text && text.contains("\uFFFD");
    }

    /** All properties and headers must fit in one frame, whose size is {@code connection.getFrameMax()}. */
    public static boolean fits(AMQP.BasicProperties properties, int frameMax) throws IOException {
        return frameMax == 0
                || properties.toFrame(/* channelNumber= */ 0, /* bodySize= */ 0).size() <= frameMax;
    }

    /** One short line, whatever the text holds. */
    public static String brief(String text) {
        return (text.length() > 200 ? text.substring(0, 200) + "..." : text).replaceAll("\\p{Cc}", "?");
    }
}
