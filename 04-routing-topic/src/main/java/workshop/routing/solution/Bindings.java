package workshop.routing.solution;

import com.rabbitmq.client.Channel;
import java.io.IOException;

/** Three teams listen to the shop's events. A pattern has no "or", but a queue may have many bindings. */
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
        channel.queueBind(AUDIT, EXCHANGE, "order.#");
        channel.queueBind(CUSTOMS, EXCHANGE, "#.eu");
        channel.queueBind(ALERTS, EXCHANGE, "*.failed.#");
        channel.queueBind(ALERTS, EXCHANGE, "*.refused.#");
    }
}
