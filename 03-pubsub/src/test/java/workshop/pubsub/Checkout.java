package workshop.pubsub;

import com.rabbitmq.client.Channel;
import com.rabbitmq.http.client.domain.QueueInfo;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.Stream;
import workshop.lab.Ledger;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.lab.answer.LongText;

/** Places numbered orders through the lesson's {@link Producer}, and tells what became of them at a subscriber. */
final class Checkout {
    private final String noun;
    private final Announcer announcer;
    private int placed;
    private int markers;

    /** A handler that remembers what it was given. */
    static final class Inbox implements Consumer<String> {
        private final List<String> events = new CopyOnWriteArrayList<>();

        @Override
        public void accept(String event) {
            events.add(event);
        }

        List<String> events() {
            return List.copyOf(events);
        }

        /** All but samples, empty and long events, and the markers of {@link Checkout#catchUp}. */
        List<String> orders() {
            return events.stream()
                    .filter(event -> !event.isEmpty()
                            && !event.equals(LongText.NAME)
                            && !event.matches("(?s)(marker|sample) .*"))
                    .toList();
        }
    }

    interface Announcer {
        void announce(String event) throws Exception;
    }

    Checkout(Sandbox lab) throws Exception {
        this("order", new Producer(channel(lab))::announce);
    }

    /** For other events than orders. */
    Checkout(String noun, Announcer announcer) {
        this.noun = noun;
        this.announcer = announcer;
    }

    static Channel channel(Sandbox lab) throws Exception {
        return lab.factory().newConnection("the checkout").createChannel();
    }

    /** The event that {@link #place} will announce next. */
    String next() {
        return noun + " " + (placed + 1);
    }

    void place(int count) throws Exception {
        for (int i = 0; i < count; i++) {
            announce(noun + " " + ++placed);
        }
    }

    /**
     * Sends markers until each inbox has one. A queue keeps its order, so by then each has had all the orders that it
     * will ever get. False if one of them gets no marker.
     */
    boolean catchUp(Inbox... inboxes) throws Exception {
        String marker = "marker " + ++markers;
        return Wait.upTo(Instance.LIMIT, () -> {
            announce(marker); // again and again, since inboxes that share a queue need one each
            return Stream.of(inboxes).allMatch(inbox -> inbox.events.contains(marker));
        });
    }

    void announce(String event) throws Exception {
        announcer.announce(event);
    }

    /**
     * The broker deletes an exclusive queue a moment after its connection has closed. A publish in that moment can be
     * refused, and can even end the publisher's connection.
     */
    static void awaitNoDashboardQueue(Sandbox lab) {
        Wait.until(
                "the dashboard's queue is gone",
                () -> lab.management().getQueues(lab.vhost()).stream().noneMatch(QueueInfo::isExclusive));
    }

    /** Every order so far, against what these inboxes got between them. */
    Ledger ledger(Inbox... inboxes) {
        Ledger ledger = new Ledger(noun + "s");
        ledger.confirmed(Ledger.ids(noun + " ", placed));
        Stream.of(inboxes).forEach(inbox -> ledger.applied(inbox.orders()));
        return ledger;
    }
}
