package workshop.lab.answer;

import static workshop.lab.journal.Kind.REJECT;

import com.rabbitmq.client.AMQP;
import java.util.List;
import workshop.lab.Require;
import workshop.lab.journal.Event;
import workshop.lab.journal.Journal;

/** Judges an answer that leaves the end of its tries to a queue's delivery limit. */
public final class DeliveryLimits {
    private DeliveryLimits() {}

    /** For a message that always fails, once it is parked. The verdict is then the same on each version of RabbitMQ. */
    public static void requireItsTriesCount(Journal journal, String message) {
        List<Event> rejects = journal.events(REJECT.of(message));
        Require.refuse(
                !rejects.isEmpty()
                        && rejects.stream()
                                .allMatch(event -> event.isRequeue() && event.method() instanceof AMQP.Basic.Nack),
                "\"%s\" was handed back with basicNack until the delivery limit ended that.%n"
                        + "From RabbitMQ 4.3 on, a nack does not count, and it would come for ever. Use basicReject.",
                message);
    }
}
