package workshop.lab.answer;

import static workshop.lab.journal.Kind.REJECT;

import com.rabbitmq.client.AMQP;
import java.util.List;
import java.util.Objects;
import workshop.lab.Require;
import workshop.lab.journal.Event;
import workshop.lab.journal.Journal;
import workshop.lab.journal.Kind;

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
        Require.refuse(
                rejects.isEmpty() && isRecovered(journal, message),
                "\"%s\" was handed back with basicRecover until the delivery limit ended that.%n"
                        + "From RabbitMQ 4.3 on, that does not count, and it would come for ever. Use basicReject.",
                message);
    }

    /** Whether it went back to the queue with no reject, and came again on a channel that had stayed open. */
    private static boolean isRecovered(Journal journal, String message) {
        List<Event> events = journal.events(
                Kind.REQUEUE.of(message).or(Kind.DELIVER.of(message)).or(Kind.OPEN_CHANNEL));
        for (int i = 1; i < events.size(); i++) {
            Event back = events.get(i - 1);
            Event again = events.get(i);
            if (Kind.REQUEUE.test(back)
                    && Kind.DELIVER.test(again)
                    && Objects.equals(back.client(), again.client())
                    && back.channel() == again.channel()) {
                return true;
            }
        }
        return false;
    }
}
