package workshop.routing.exercise;

import com.rabbitmq.client.Channel;
import java.io.IOException;

/**
 * Three teams listen to the shop's events, and each says that some never come. A key is any number of words with dots
 * between them, such as {@code order.paid.eu}.
 */
public final class Bindings {
    public static final String EXCHANGE = "lesson04.news";
    /** Wants every key whose first word is "order". */
    public static final String AUDIT = "lesson04.audit";
    /** Wants every key whose last word is "eu". */
    public static final String CUSTOMS = "lesson04.customs";
    /** Wants every key whose second word is "failed" or "refused". */
    public static final String ALERTS = "lesson04.alerts";

    private Bindings() {}

    /** The topic exchange and the three queues already exist. */
    public static void bind(Channel channel) throws IOException {
        // TODO: give each team all that it wants, and nothing else.
        channel.queueBind(AUDIT, EXCHANGE, "order.*");
        channel.queueBind(CUSTOMS, EXCHANGE, "*.eu");
        channel.queueBind(ALERTS, EXCHANGE, "*.failed|refused.*");
    }
}
