package workshop.simple;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.util.Map;

/** The queue that both sides use. Each declares it, so either may start first. */
public final class Hello {
    public static final String QUEUE = "lesson01.hello";

    private Hello() {}

    public static void declare(Channel channel) throws IOException {
        Map<String, Object> arguments = Map.of("x-queue-type", "classic"); // or the broker's settings choose the type
        channel.queueDeclare(QUEUE, /* durable= */ true, /* exclusive= */ false, /* autoDelete= */ false, arguments);
    }
}
