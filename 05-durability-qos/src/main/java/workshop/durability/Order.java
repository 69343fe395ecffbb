package workshop.durability;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.MessageProperties;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import workshop.common.Text;

/** An order. Its id is the message id, which stays the same when it is sent again. */
public record Order(String id, String text) {
    public static Order of(String text) {
        return new Order(UUID.randomUUID().toString(), text);
    }

    /** "order 1", "order 2" and so on. */
    public static List<Order> samples(int count) {
        return IntStream.rangeClosed(1, count).mapToObj(n -> of("order " + n)).toList();
    }

    /**
     * Reads a message. One that was sent without an id, from the management UI say, gets a new id at each delivery.
     *
     * @throws IllegalArgumentException if the id or the body is not UTF-8
     */
    public static Order received(@Nullable String id, byte[] body) {
        // The client puts U+FFFD in place of bytes that it cannot read, so two different ids may look the same.
        if (id != null && id.contains("\uFFFD")) {
            throw new IllegalArgumentException("the message id is not UTF-8");
        }
        String text = Text.of(body);
        return id == null || id.isEmpty() ? of(text) : new Order(id, text);
    }

    public AMQP.BasicProperties properties() {
        return MessageProperties.PERSISTENT_TEXT_PLAIN.builder().messageId(id).build();
    }

    public byte[] body() {
        return text.getBytes(UTF_8);
    }
}
