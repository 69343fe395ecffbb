package workshop.durability;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.MessageProperties;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** An order. Its id is the message id, which stays the same when it is sent again. */
public record Order(String id, String text) {
    public static Order of(String text) {
        return new Order(UUID.randomUUID().toString(), text);
    }

    /** "order 1", "order 2" and so on. */
    static List<Order> samples(int count) {
        return IntStream.rangeClosed(1, count).mapToObj(n -> of("order " + n)).toList();
    }

    /** A message that was sent without an id, from the management UI say, gets one here. */
    static Order received(@Nullable String id, byte[] body) {
        String text = new String(body, UTF_8);
        return id == null ? of(text) : new Order(id, text);
    }

    AMQP.BasicProperties properties() {
        return MessageProperties.PERSISTENT_TEXT_PLAIN.builder().messageId(id).build();
    }

    byte[] body() {
        return text.getBytes(UTF_8);
    }
}
