package workshop.lab.answer;

import static workshop.lab.journal.Kind.CONFIRM;
import static workshop.lab.journal.Kind.PUBLISH;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import workshop.lab.Require;
import workshop.lab.journal.Event;
import workshop.lab.journal.Message;

/** Finds a sender that repeats a whole batch when only a part of it has failed. */
public final class Resends {
    private Resends() {}

    /** For events in which no two messages have the same name and key, and none is returned. */
    public static void requireNoneAfterItsConfirm(List<Event> events) {
        Set<List<String>> confirmed = new HashSet<>();
        for (Event event : events) {
            Message message = event.message();
            if (message != null) {
                List<String> identity = List.of(message.name(), message.routingKey());
                Require.refuse(
                        PUBLISH.test(event) && confirmed.contains(identity),
                        "The broker had confirmed \"%s\", and it was published again. It can now be in its queue twice.%n"
                                + "Never send again what a queue has taken.",
                        message.name());
                if (CONFIRM.test(event) && events.contains(event.answers())) { // else it is late, from an earlier round
                    confirmed.add(identity);
                }
            }
        }
    }
}
