package workshop.pubsub;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.ShutdownSignalException;
import com.rabbitmq.http.client.domain.QueueInfo;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.Stream;
import workshop.common.Problem;
import workshop.lab.Ledger;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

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

        /** All but the markers of {@link Checkout#catchUp}. */
        List<String> orders() {
            return events.stream().filter(event -> !isMarker(event)).toList();
        }
    }

    interface Step {
        void run() throws IOException;
    }

    interface Announcer {
        void announce(String event) throws Exception;
    }

    Checkout(Sandbox lab) throws Exception {
        this("order", new Producer(lab.channel())::announce);
    }

    /** For other events than orders. */
    Checkout(String noun, Announcer announcer) {
        this.noun = noun;
        this.announcer = announcer;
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
        return Wait.upTo(Duration.ofSeconds(3), () -> {
            announce(marker); // again and again, since inboxes that share a queue need one each
            return Stream.of(inboxes).allMatch(inbox -> inbox.events.contains(marker));
        });
    }

    static boolean isMarker(String event) {
        return event.startsWith("marker ");
    }

    void announce(String event) throws Exception {
        try {
            announcer.announce(event);
        } catch (Problem refused) {
            // A temporary queue refuses events while it is being deleted. The ledger shows who missed what.
        }
    }

    /** The broker deletes an exclusive queue a moment after its connection has closed. */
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

    /** Runs a learner's code. If the broker refuses what it does, fails with the broker's words. */
    static void attempt(Step step) throws IOException {
        attempt(step, "A queue that instances share, or that one comes back to, cannot be exclusive.");
    }

    /** The same, with the advice to give if the code asks for another connection's exclusive queue. */
    static void attempt(Step step, String ifLocked) throws IOException {
        try {
            step.run();
        } catch (UnsupportedOperationException e) {
            throw new AssertionError(
                    e.getStackTrace()[0].getMethodName() + " is not written yet. Its comment says what must hold.", e);
        } catch (IOException e) {
            if (e.getCause() instanceof ShutdownSignalException signal) {
                throw new AssertionError(explain(replyText(signal), ifLocked), e);
            }
            throw e;
        }
    }

    private static String explain(String refusal, String ifLocked) {
        if (refusal.contains("transient_nonexcl_queues")) {
            return "RabbitMQ refused a queue that is neither durable nor exclusive: that kind is deprecated.\n"
                    + "A queue that outlives its connection must be durable.";
        } else if (refusal.startsWith("RESOURCE_LOCKED")) {
            return "RabbitMQ refused a second connection the use of an exclusive queue.\n" + ifLocked;
        } else if (refusal.startsWith("NOT_FOUND - no exchange")) {
            return "RabbitMQ refused: " + refusal
                    + "\nA subscriber may be the first to start, so it declares the exchange.";
        }
        return "RabbitMQ refused: " + refusal;
    }

    private static String replyText(ShutdownSignalException signal) {
        if (signal.getReason() instanceof AMQP.Channel.Close close) {
            return close.getReplyText();
        }
        return signal.getReason() instanceof AMQP.Connection.Close close ? close.getReplyText() : signal.toString();
    }
}
