package workshop.routing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.MessageProperties;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import workshop.common.Problem;

/** Publishes one message at a time and says whether it found a queue. For one thread. */
public final class Sender {
    private final AtomicBoolean returned = new AtomicBoolean();
    private final AtomicBoolean refused = new AtomicBoolean();
    private final Channel channel;

    public Sender(Channel channel) throws IOException {
        this.channel = channel;
        channel.confirmSelect();
        channel.addReturnListener(message -> returned.set(true));
        // waitForConfirms alone can miss a refusal that arrives just as it starts to wait.
        channel.addConfirmListener((tag, multiple) -> {}, (tag, multiple) -> refused.set(true));
    }

    /** True once a queue has the message, false if it came back. Throws if the broker refuses it. */
    public boolean send(String exchange, String key, Map<String, Object> headers, String text)
            throws IOException, InterruptedException, TimeoutException {
        AMQP.BasicProperties properties = MessageProperties.PERSISTENT_TEXT_PLAIN
                .builder()
                .headers(headers)
                .build();
        refused.set(false);
        returned.set(false);
        channel.basicPublish(exchange, requireShort(key), /* mandatory= */ true, properties, text.getBytes(UTF_8));
        if (!channel.waitForConfirms(10_000) || refused.get()) { // a return, if there is one, comes before the confirm
            throw new Problem(
                    "The broker refused '" + text + "': a queue is full or unavailable.",
                    "check the queues before you send it again; other queues may have it already");
        }
        return !returned.get();
    }

    /** Keys, patterns and header names may each be up to 255 bytes long. */
    static String requireShort(String key) {
        if (key.getBytes(UTF_8).length > 255) {
            throw new Problem("A key, a pattern or a header name is longer than 255 bytes.", "use a shorter one");
        }
        return key;
    }
}
