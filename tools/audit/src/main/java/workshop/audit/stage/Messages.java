package workshop.audit.stage;

import com.rabbitmq.client.AMQP;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import workshop.lab.journal.Event;
import workshop.lab.journal.Kind;
import workshop.lab.journal.Message;

/** Questions about events and their messages. */
public final class Messages {
    /** A client asks for messages, in either way. */
    public static final Predicate<Event> ASKS = Kind.CONSUME.or(Kind.GET);
    /** A delivery is done with, and does not come again. */
    public static final Predicate<Event> SETTLES = Kind.ACK.or(Kind.REJECT.and(event -> !event.isRequeue()));

    private Messages() {}

    /** Only for an event that has one. */
    public static Message of(Event event) {
        return Objects.requireNonNull(event.message());
    }

    public static boolean hasId(Message message) {
        String id = message.properties().getMessageId();
        return id != null && !id.isEmpty();
    }

    public static boolean isMandatory(Event publish) {
        return publish.method() instanceof AMQP.Basic.Publish method && method.getMandatory();
    }

    /** Whether one could be the other, sent again. Without ids, that cannot be told from a second message like it. */
    public static boolean areAlike(Message one, Message other) {
        return (one.checksum() == other.checksum() && one.size() == other.size())
                || (hasId(one)
                        && Objects.equals(
                                one.properties().getMessageId(),
                                other.properties().getMessageId()));
    }

    /** Whether the output carries the input's id, or its text if it has none. */
    public static boolean mentions(Message output, Message input) {
        String name = input.name();
        return !name.isBlank()
                && (name.equals(output.name())
                        || name.equals(output.properties().getCorrelationId())
                        || occurrences(name, output.text()) > 0);
    }

    /** As a whole word, so that "order-1" is not found in "order-12". */
    static long occurrences(String name, String text) {
        if (!text.contains(name)) {
            return 0;
        }
        return Pattern.compile("(?<![\\p{L}\\p{N}])" + Pattern.quote(name) + "(?![\\p{L}\\p{N}])")
                .matcher(text)
                .results()
                .count();
    }

    public static Predicate<Event> like(Message message) {
        return event -> event.message() != null && areAlike(of(event), message);
    }

    public static Predicate<Event> on(String queue) {
        return event -> event.queue().equals(queue);
    }

    public static Predicate<Event> onChannelOf(Event other) {
        return event -> event.channel() == other.channel() && Objects.equals(event.client(), other.client());
    }
}
