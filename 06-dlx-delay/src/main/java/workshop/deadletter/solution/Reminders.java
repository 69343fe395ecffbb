package workshop.deadletter.solution;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.time.Duration;
import workshop.common.ConfirmedPublisher;
import workshop.deadletter.Topology;

/**
 * Sends reminders after one of a few delays. Each delay has a queue of its own, where the oldest message is always the
 * first to expire.
 */
public final class Reminders {
    public static final String DUE = "lesson06.reminders";

    private Reminders() {}

    /** Returns once the broker has the reminder. It arrives in {@link #DUE}, which exists, after the delay. */
    public static void schedule(Channel channel, ConfirmedPublisher publisher, String text, Duration delay)
            throws IOException {
        String waiting = DUE + ".after-" + delay.toMillis() + "ms";
        Topology.declareQueue(channel, waiting, Topology.deadLetterTo(DUE));

        AMQP.BasicProperties properties = new AMQP.BasicProperties.Builder()
                .expiration(Long.toString(delay.toMillis()))
                .build();
        publisher.publish("", waiting, properties, text.getBytes(UTF_8)).join().orThrow();
    }
}
