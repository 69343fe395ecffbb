package workshop.durability;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static workshop.lab.journal.Kind.CONFIRM;
import static workshop.lab.journal.Kind.NACK;
import static workshop.lab.journal.Kind.PUBLISH;

import com.rabbitmq.client.GetResponse;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import workshop.common.Text;
import workshop.durability.checking.Sending;
import workshop.lab.Ledger;
import workshop.lab.Link;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.lab.answer.FailingPublish;
import workshop.lab.answer.Lasting;
import workshop.lab.answer.Program;
import workshop.lab.journal.Event;

/** Uses an answer to 05.3 as its contract allows, and finds out why an order is missing. */
final class BatchCaller {
    static final String QUEUE = "lesson05.batches";
    /** With the pauses between them, these take six seconds or more. */
    private static final int MOST_TRIES = 50;

    final Link link;
    final RecoveringFactory factory;
    final FailingPublish failingPublish;
    final Program batch;
    private final Sandbox lab;
    private final Class<?> answer;
    /** Those that were added since the queue was last looked at. */
    private final List<String> orders = new ArrayList<>();

    private final Set<String> finished = new HashSet<>();
    private int added;
    private int eventsBeforeTheCut = Integer.MAX_VALUE;

    BatchCaller(Sandbox lab, Class<?> answer) throws Exception {
        this.lab = lab;
        this.answer = answer;
        link = lab.link();
        factory = new RecoveringFactory(lab, link);
        failingPublish = new FailingPublish(lab.journal(), factory);
        batch = new Program(answer);
        batch.construct(factory, QUEUE);
    }

    /** A second batch in the same program, for another queue. It holds an order, and no fault hits it. */
    void startAnotherBatch() throws Exception {
        Fixtures.declareClassic(lab, "lesson05.other", 0);
        batch.another(lab.factory(lab.node().port()), "lesson05.other").call("add", "the other order");
    }

    /** Each order is tried until add returns. */
    void add(int count) throws InterruptedException {
        for (int i = 0; i < count; i++) {
            String order = nextOrder();
            untilItReturns("add", () -> batch.call("add", order));
        }
    }

    /** For a fault that lasts: each order is tried once, and if add throws, the order is not the batch's to keep. */
    void offer(int count) {
        for (int i = 0; i < count; i++) {
            String order = nextOrder();
            if (catchThrowable(() -> batch.call("add", order)) != null) {
                orders.remove(order);
            }
        }
    }

    void flushOnce() throws Exception {
        batch.call("flush");
        lab.journal().note("", "flush returns");
    }

    void flush() throws InterruptedException {
        untilItReturns("flush", this::flushOnce);
    }

    void cut() {
        eventsBeforeTheCut = Math.min(eventsBeforeTheCut, lab.journal().events().size());
        link.cut();
    }

    /** For after a flush that returned. Empties the queue, and starts a new batch. */
    Ledger assertAllInTheQueue() throws Exception {
        Ledger ledger = new Ledger("orders");
        orders.forEach(ledger::sent);
        for (GetResponse message : lab.queues().drain(QUEUE)) {
            String order = Text.show(message.getBody());
            assertThat(message.getProps().getMessageId())
                    .withFailMessage("The body and the message id of %s differ. Both are the order, in UTF-8.", order)
                    .isEqualTo(order);
            assertThat(orders.contains(order)
                            || orders.stream().noneMatch(each -> each.strip().equalsIgnoreCase(order.strip())))
                    .withFailMessage(
                            "The queue holds \"%s\", whose spaces or capitals have changed. Send each order as it is.",
                            order)
                    .isTrue();
            Lasting.requireOfMessage(order, message.getProps());
            ledger.applied(order);
        }
        if (!ledger.lost().isEmpty()) {
            throw new AssertionError("flush returned as if all was well. " + ledger.report() + "\n"
                    + whyLost(ledger.lost().get(0)));
        }
        assertThat(ledger.unexpected())
                .withFailMessage("An order of another Batch is in this one's queue. Each Batch needs its own orders.")
                .doesNotContain("the other order");
        for (Event publish : lab.journal().events(PUBLISH)) {
            String order = publish.message().name();
            assertThat(finished.contains(order))
                    .withFailMessage(
                            "%s was sent again, though an earlier flush had returned for it.%n"
                                    + "Forget the orders once they are confirmed, or each batch repeats all before it.",
                            order)
                    .isFalse();
        }
        finished.addAll(orders);
        orders.clear();
        lab.journal().forgetEvents();
        eventsBeforeTheCut = Integer.MAX_VALUE;
        return ledger;
    }

    /** The orders of this batch that the broker has not confirmed. */
    List<String> unconfirmed() {
        return orders.stream()
                .filter(order -> lab.journal().events(CONFIRM.of(order)).isEmpty())
                .toList();
    }

    void closeAndAssertNothingIsOpen() throws Exception {
        batch.call("close");
        assertThat(factory.openConnections())
                .withFailMessage("The batch is closed, and one of its connections is still open.%n"
                        + "Close each connection that you replace, and the last one in close().")
                .isEmpty();
    }

    private String nextOrder() {
        added++;
        String order = added % 10 == 4 ? " Café order " + added + " " : "café order " + added;
        orders.add(order);
        return order;
    }

    private String whyLost(String order) throws Exception {
        List<Event> events = lab.journal().events();
        if (events.stream().anyMatch(NACK.of(order))) {
            return "The queue was full and refused it. After a nack, keep the order and send it again.";
        } else if (events.stream().noneMatch(PUBLISH.of(order))) {
            return "It was never published. While the connection is down, keep each order, and let flush throw, however often.";
        } else if (events.stream().skip(eventsBeforeTheCut).anyMatch(PUBLISH.of(order))) {
            return "It was sent on the new connection, and no confirm came. A resend needs its confirm too.";
        } else if (factory.recoveries() == 0) {
            return "No confirm came for it, and it was not sent again. Keep each order until its confirm has come.";
        } else if (reconnectsByItself()) {
            return "You have code that connects again, but automatic recovery is still on and was quicker.\n"
                    + "It opened the channel again, so your code saw nothing wrong.";
        }
        return "A new channel has nothing to wait for: it knows nothing of what the old one sent.";
    }

    /** Asks in another sandbox, so that the story of the loss stays as it is. There, recovery cannot succeed. */
    private boolean reconnectsByItself() throws Exception {
        try (Sandbox other = Sandbox.open(1)) {
            BatchCaller caller = new BatchCaller(other, answer);
            caller.link.takeDown();
            Wait.upTo(Sending.LIMIT, () -> caller.factory.openConnections().isEmpty());
            Sending call = Sending.start(other, () -> {
                caller.offer(1);
                var unused = catchThrowable(caller::flushOnce);
                caller.flushOnce();
            });
            Wait.upTo(Sending.LIMIT, () -> call.isDone() || caller.factory.failedAttempts() > 0);
            return caller.factory.failedAttempts() > 0;
        }
    }

    /** Counts tries and not time, so that neither a slow answer nor a busy machine uses them up. */
    private static void untilItReturns(String method, ThrowingCallable step) throws InterruptedException {
        for (int tries = 1; ; tries++) {
            Throwable failure = catchThrowable(step);
            if (failure == null) {
                return;
            }
            assertThat(tries)
                    .withFailMessage(
                            "The fault is long over, but after %d calls %s still throws %s%n"
                                    + "That is honest. Now get the orders through: connect again and resend them.",
                            tries, method, failure)
                    .isLessThan(MOST_TRIES);
            Thread.sleep(5L * tries);
        }
    }
}
