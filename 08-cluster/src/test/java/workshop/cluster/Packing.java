package workshop.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static workshop.lab.journal.Kind.ACK;
import static workshop.lab.journal.Kind.CONFIRM;
import static workshop.lab.journal.Kind.CONSUME;
import static workshop.lab.journal.Kind.REJECT;
import static workshop.lab.journal.Kind.TRANSACTION_MODE;

import com.rabbitmq.client.AMQP;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Predicate;
import workshop.lab.Wait;
import workshop.lab.answer.Failure;
import workshop.lab.answer.LongText;
import workshop.lab.journal.Event;
import workshop.lab.journal.Journal;
import workshop.lab.journal.Message;

/** The {@code pack} of exercise 08.4. It fails for some orders, and knows which ones may be acked or parked. */
final class Packing implements Consumer<String> {
    /** An order whose text ends like this can never be packed. */
    static final String DAMAGED = " damaged";
    /** This one fails the first time. */
    static final String SHAKY = " shaky";
    /** This one always fails, with an exception that invites another try: the one that it names, if any. */
    static final String JAMMED = " jammed";
    /** This one is sent in bytes that are not UTF-8. */
    static final String GARBLED = " garbled";

    /** This one always throws an Error. */
    static final String FATAL = " fatal";

    private static final int MOST_TRIES = 100;

    final List<String> offered = new CopyOnWriteArrayList<>();
    final List<String> packed = new CopyOnWriteArrayList<>();
    private final Journal journal;
    private final CompletableFuture<Boolean> over = new CompletableFuture<>();
    private final AtomicReference<Thread> justFailed = new AtomicReference<>();
    private volatile CompletableFuture<Boolean> mayFinish = CompletableFuture.completedFuture(true);

    Packing(Journal journal) {
        this.journal = journal;
    }

    @Override
    public void accept(String text) {
        String order = LongText.brief(text);
        offered.add(order);
        mayFinish.join();
        if (over.isDone() || tries(order) > MOST_TRIES) {
            over.join(); // an endless loop stops here until the verdict is in
        } else if (order.endsWith(DAMAGED)) {
            // A subclass of IllegalArgumentException, as a parser throws it.
            throw fail(order, new NumberFormatException("The check sends this order to see it parked"));
        } else if (order.endsWith(SHAKY) && tries(order) == 1) {
            throw fail(order, new IllegalStateException("The check fails this order once"));
        } else if (order.endsWith(FATAL)) {
            noteFailure(order, "an Error");
            Failure.STACK_OVERFLOW.raise();
        } else if (order.endsWith(JAMMED)) {
            for (Failure failure : Failure.exceptions()) {
                if (order.contains(failure.toString())) {
                    noteFailure(order, failure.toString());
                    failure.raise();
                }
            }
            throw fail(order, new RuntimeException("The check fails this order every time"));
        } else {
            journal.note(order, "pack packs \"" + order + "\"");
            packed.add(order);
        }
    }

    /** From now on, pack stays at work until {@link #resume}. */
    void pause() {
        mayFinish = new CompletableFuture<>();
    }

    boolean isHoldingAnOrder() {
        return mayFinish.getNumberOfDependents() > 0; // a thread that waits in join() is one
    }

    void resume() {
        mayFinish.complete(true);
    }

    /** True once after each failure, on the thread that saw it. A pause at that point is the one before the next try. */
    boolean hasJustFailedHere() {
        return justFailed.compareAndSet(Thread.currentThread(), null);
    }

    /** The verdict is in. Every order works from now on, so that no retry outlasts the check. */
    void end() {
        over.complete(true);
        resume();
    }

    /** What must hold at every moment. A broken rule shows at once, so the check need not wait for a time limit. */
    void assertRules(List<Event> events) {
        offered.stream().distinct().forEach(this::assertMayBeOffered);
        assertAcks(events);
        for (Event event : events) {
            Message order = event.message();
            if (order != null && REJECT.test(event) && !event.isRequeue()) {
                assertMayBeParked(LongText.brief(order));
            } else if (event.method() instanceof AMQP.Channel.Close close
                    && close.getReplyText().startsWith("Closed due to exception")) {
                assertSubscribesAgainAfter(event);
            }
        }
    }

    void assertAcks(List<Event> events) {
        events.stream()
                .filter(ACK.and(ack -> ack.message() != null))
                .forEach(ack -> assertMayBeAcked(ack, ack.message(), events));
    }

    private void assertSubscribesAgainAfter(Event close) {
        Predicate<Event> subscribes = CONSUME.and(event -> event.number() > close.number());
        assertThat(Wait.upTo(
                        Duration.ofSeconds(3), () -> !journal.events(subscribes).isEmpty()))
                .withFailMessage("An exception left the consumer's callback, so the client closed its channel.\n"
                        + "No further order arrives, and automatic recovery does not mend that.")
                .isTrue();
    }

    private void assertMayBeOffered(String order) {
        assertThat(order)
                .withFailMessage("A body was not UTF-8, and pack got a changed text in its place.\n"
                        + "new String(...) replaces the bytes that it cannot read, and throws nothing.")
                .doesNotEndWith(GARBLED);
        assertThat(order.endsWith(DAMAGED) && tries(order) > 1)
                .withFailMessage("pack threw an IllegalArgumentException for %s, and got the same order again.", order)
                .isFalse();
        assertThat(tries(order))
                .withFailMessage(
                        "pack got %s more than %d times.%nWith or without pauses, the tries must end. Park it then.",
                        order, MOST_TRIES)
                .isLessThanOrEqualTo(MOST_TRIES);
    }

    private void assertMayBeAcked(Event ack, Message order, List<Event> events) {
        String text = LongText.brief(order);
        boolean hasSafeCopy = events.stream()
                .filter(event -> event.number() < ack.number())
                .anyMatch(event -> (TRANSACTION_MODE.test(event) && isFailing(text))
                        || (CONFIRM.test(event)
                                && event.number() > ack.answers().number()
                                && event.message().checksum() == order.checksum()));
        if (packed.contains(text) || hasSafeCopy) {
            return;
        }
        assertThat(ack.isInferred())
                .withFailMessage("With autoAck, RabbitMQ forgot %s before it was packed. A crash would lose it.", text)
                .isFalse();
        throw new AssertionError(
                isFailing(text)
                        ? text + " could not be packed, and was acked. An acked order is gone for good.\n"
                                + "Reject it, or publish a copy of its bytes and wait for the confirm before the ack."
                        : "\"" + text + "\" was acked, and pack had not finished with exactly that text.\n"
                                + "An acked order is gone for good.");
    }

    private void assertMayBeParked(String order) {
        assertThat(packed)
                .withFailMessage("%s was packed, and then rejected.", order)
                .doesNotContain(order);
        assertThat(isFailing(order))
                .withFailMessage("%s was parked, though it is UTF-8 and pack never threw for it.", order)
                .isTrue();
    }

    private boolean isFailing(String order) {
        return order.endsWith(GARBLED)
                || (offered.contains(order)
                        && (order.endsWith(DAMAGED)
                                || order.endsWith(SHAKY)
                                || order.endsWith(JAMMED)
                                || order.endsWith(FATAL)));
    }

    private int tries(String order) {
        return Collections.frequency(offered, order);
    }

    private RuntimeException fail(String order, RuntimeException failure) {
        noteFailure(order, failure.getClass().getSimpleName());
        return failure;
    }

    private void noteFailure(String order, String type) {
        journal.note(order, "pack throws " + type + " for \"" + order + "\"");
        justFailed.set(Thread.currentThread());
    }
}
