package workshop.routing.solution;

import com.rabbitmq.client.BuiltinExchangeType;
import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import workshop.routing.Sender;
import workshop.routing.Shop;

/**
 * Hands parcels to carriers. An alternate exchange keeps those that no carrier takes. Should that exchange be deleted,
 * they come back, and {@code send} throws.
 */
public final class Dispatch {
    public static final String EXCHANGE = "lesson04.dispatch";
    public static final String POST = "lesson04.post";
    /** Someone looks at this queue every day. */
    public static final String LOST_AND_FOUND = "lesson04.lost-and-found";

    private final Sender sender;

    public Dispatch(Channel channel) throws IOException {
        Shop.declareQueue(channel, POST, Map.of());
        Shop.declareQueue(channel, LOST_AND_FOUND, Map.of());
        channel.exchangeDeclare(LOST_AND_FOUND, BuiltinExchangeType.FANOUT, /* durable= */ true);
        channel.queueBind(LOST_AND_FOUND, LOST_AND_FOUND, "");
        Map<String, Object> arguments = Map.of("alternate-exchange", LOST_AND_FOUND);
        channel.exchangeDeclare(
                EXCHANGE, BuiltinExchangeType.TOPIC, /* durable= */ true, /* autoDelete= */ false, arguments);
        channel.queueBind(POST, EXCHANGE, "post.*");
        sender = new Sender(channel); // confirms, mandatory and a return listener
    }

    /** Returns only once the parcel is in a queue. The key is a carrier and a region, such as "post.eu". */
    public void send(String key, String parcel) throws IOException, InterruptedException, TimeoutException {
        if (!sender.send(EXCHANGE, key, Map.of(), parcel)) {
            throw new IOException(
                    "'" + parcel + "' came back: no carrier takes " + key + ", and " + LOST_AND_FOUND + " is gone");
        }
    }
}
