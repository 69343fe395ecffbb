package workshop.lab.answer;

import com.rabbitmq.client.AMQP;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import workshop.lab.journal.Event;

/** Reads from the journal how many messages an answer lets the broker send ahead. */
public final class Prefetch {
    private Prefetch() {}

    /**
     * The sum over the consumers that one connection's events start, or 0 if one of them has no limit. A prefetch applies
     * to each consumer that starts later on the same channel.
     */
    public static int of(List<Event> events) {
        Map<Integer, Integer> byChannel = new HashMap<>();
        int total = 0;
        for (Event event : events) {
            if (event.method() instanceof AMQP.Basic.Qos qos) {
                byChannel.put(event.channel(), qos.getPrefetchCount());
            } else if (event.method() instanceof AMQP.Basic.Consume) {
                int limit = byChannel.getOrDefault(event.channel(), 0);
                if (limit == 0) {
                    return 0;
                }
                total += limit;
            }
        }
        return total;
    }
}
