package workshop.deadletter.exercise;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.time.Duration;
import workshop.common.ConfirmedPublisher;
import workshop.deadletter.Topology;

/**
 * Sends reminders after one of a few delays: "your basket is waiting" after an hour, "how was it?" after a week. Each
 * kind worked when it was tested alone. In production, basket reminders come a week late.
 */
public final class Reminders {
    public static final String DUE = "lesson06.reminders";

    private Reminders() {}

    /**
     * Returns once the broker has confirmed the reminder, and throws otherwise. The reminder waits in one queue, and is
     * then dead-lettered at least once to {@link #DUE}, which exists. A delay is exact to the millisecond, and can be as
     * long as a month.
     */
    public static void schedule(Channel channel, ConfirmedPublisher publisher, String text, Duration delay)
            throws IOException {
        // TODO: a reminder must not wait for one that is due later.
        String waiting = DUE + ".waiting";
        Topology.declareQueue(channel, waiting, Topology.deadLetterTo(DUE));

        AMQP.BasicProperties properties = new AMQP.BasicProperties.Builder()
                .expiration(Long.toString(delay.toMillis()))
                .build();
        publisher.publish("", waiting, properties, text.getBytes(UTF_8)).join().orThrow();
    }
}
