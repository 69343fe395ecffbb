package workshop.pubsub;

import com.rabbitmq.client.BuiltinExchangeType;
import com.rabbitmq.client.Channel;
import java.io.IOException;

/** The exchange that announces orders. It is all that the producer and the subscribers have in common. */
public final class Orders {
    public static final String EXCHANGE = "lesson03.orders";

    private Orders() {}

    public static void declare(Channel channel) throws IOException {
        channel.exchangeDeclare(EXCHANGE, BuiltinExchangeType.FANOUT, /* durable= */ true);
    }

    /** From now on the queue gets a copy of every order. */
    public static void bind(Channel channel, String queue) throws IOException {
        declare(channel);
        channel.queueBind(queue, EXCHANGE, ""); // a fanout exchange ignores the key
    }
}
