package workshop.simple;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static workshop.lab.Require.refuse;
import static workshop.lab.journal.Kind.CLOSE;
import static workshop.lab.journal.Kind.CLOSE_CHANNEL;
import static workshop.lab.journal.Kind.CONFIRM;
import static workshop.lab.journal.Kind.NACK;
import static workshop.lab.journal.Kind.PUBLISH;
import static workshop.lab.journal.Kind.RETURN;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ConnectionFactory;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.junit.jupiter.api.Assertions;
import workshop.lab.Call;
import workshop.lab.Link;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.lab.answer.Clock;
import workshop.lab.answer.LateConfirm;
import workshop.lab.answer.LateConfirm.End;
import workshop.lab.answer.Resends;
import workshop.lab.journal.Event;
import workshop.lab.journal.Journal;

/** The ways in which a message can fail to reach its queue. In each, a sender must throw, or get a confirm after all. */
final class SendFaults {
    private static final Duration LIMIT = Duration.ofSeconds(15);
    private static final Duration LONGEST_HOLD = Duration.ofMillis(1_500);
    private static final int HOT_LOOP = 100;
    private static final int MOST_PAUSES = 300;
    private static final String RETURNS = "send returns";

    private static final String LARGE = "the large order" + ", and more tea".repeat(70);

    interface Sender {
        void send(ConnectionFactory factory, String text) throws Exception;
    }

    private final Sandbox lab;
    private final String queue;
    private final Sender sender;
    private final Clock clock;
    private final Link link;

    SendFaults(Sandbox lab, String queue, Clock clock, Sender sender) {
        this.clock = clock;
        this.lab = lab;
        this.queue = queue;
        this.sender = sender;
        link = lab.link();
    }

    void theConfirmIsLate() {
        String text = "the slow order";
        lab.journal().forgetEvents();
        LateConfirm late = new LateConfirm(lab, lab.network(), clock, PUBLISH.of(text));
        boolean isOverlooked = late.isOverlooked(End.TIMEOUT, () -> sender.send(lab.factory(), text));
        refuse(
                isOverlooked,
                late.hasTimedOut()
                        ? "The wait for the confirm of the slow order timed out, yet send returned as if all was well.\n"
                                + "No one knows whether it arrived. Let the TimeoutException out."
                        : "send did not wait for the confirm of the slow order.\n"
                                + "basicPublish only writes to the network. Only a confirm says that the broker has it.");
        refuse(
                late.hadNoLimit(),
                "send waits for the confirm of the slow order with no time limit.\n"
                        + "A broker that is short of memory sends none, and send would hang. Give the wait a timeout.");
        refuse(
                count(PUBLISH.of(text)) > 1,
                "A confirm was late, and send published again. Now the queue has the slow order twice.\n"
                        + "A late confirm is no sign of a loss. Throw after a timeout.");
    }

    void theWaitIsInterrupted() {
        String text = "the last order";
        lab.journal().forgetEvents();
        refuse(
                new LateConfirm(lab, lab.network(), clock, PUBLISH.of(text))
                        .isOverlooked(End.INTERRUPT, () -> sender.send(lab.factory(), text)),
                "The wait for the confirm of the last order was interrupted, yet send returned as if all was well.\n"
                        + "An interrupt is not a confirm. Let the InterruptedException out.");
    }

    void theConnectionBreaks() {
        String text = "the unlucky order";
        Call<?> call = prepare(lab.factory(link.port()), text);
        Journal journal = lab.journal();

        link.before(PUBLISH.of(text), () -> {
            Wait.upTo(LIMIT, () -> allOthersAreConfirmed(journal, text));
            link.cut();
        });

        Wait.upTo(LIMIT, call.start()::isDone);

        assertThat(call.isDone())
                .withFailMessage(
                        "The connection broke under the unlucky order, and 10 seconds later send still waits.\n"
                                + "That confirm will never come. Give the wait a time limit.")
                .isTrue();
        expectNoFalseSuccess(
                call,
                text,
                "The connection broke and the unlucky order was lost, yet send returned as if all was well.\n"
                        + "Throw unless its confirm has come.");
        Resends.requireNoneAfterItsConfirm(lab.journal().events());
    }

    void theBrokerIsAway() {
        Link down = lab.link();
        down.takeDown();
        Call<?> call = prepare(lab.factory(down.port()), "the early order");
        clock.skipPauses(() -> true);
        int skipsBefore = clock.skips();
        call.start();
        Wait.upTo(LIMIT, () -> call.isDone() || clock.skips() - skipsBefore > MOST_PAUSES);
        clock.stopHurrying();
        refuse(
                !call.isDone(),
                "The broker could not be reached, and send keeps trying. Its caller never learns why: throw.");
        refuse(
                call.hasReturned(),
                "The broker could not be reached, yet send returned as if all was well. Let the exception out.");
    }

    void theQueueIsDeleted() throws Exception {
        String text = "the stray order";
        Channel operator = lab.queues().channel();
        Call<?> call = prepare(lab.factory(link.port()), text);
        link.before(PUBLISH.of(text), () -> {
            lab.journal().note(text, "someone deletes the queue");
            Assertions.assertDoesNotThrow(() -> operator.queueDelete(queue));
        });

        finish(call, text);

        boolean isStored = catchThrowable(() -> lab.queues().ready(queue)) == null
                && lab.queues().drainTexts(queue).contains(text);
        assertThat(call.hasReturned() && !isStored)
                .withFailMessage(
                        "The queue was deleted just before the stray order came, yet send returned as if all was well.%n%s",
                        count(RETURN) > 0
                                ? "The broker sent it back, and then confirmed it. Listen for returns, and throw after one."
                                : "The broker confirms a message that finds no queue. Ask for it back with mandatory.")
                .isFalse();
        expectNoFalseSuccess(call, text, "send published the stray order again, and did not wait for that confirm.");
    }

    /** No fault, to show that the earlier ones have left nothing behind in the sender. */
    void allIsWellAgain() {
        String text = "the next order";
        Call<?> call = prepare(lab.factory(link.port()), text);

        finish(call, text);

        assertThat(call.hasReturned())
                .withFailMessage(
                        "After a call that had failed, send threw at the next order too, though all was well.\n"
                                + "Declare the queue in each call, and keep nothing in a static field.")
                .isTrue();
    }

    /** The queue keeps its limit, so this fault comes last. */
    void theQueueHasNoRoom() throws Exception {
        lab.queues().channel().queueDelete(queue); // a new queue has its policy from the start
        lab.queues().policy("full", queue, Map.of("max-length-bytes", 900, "overflow", "reject-publish"));
        Call<?> call = prepare(lab.factory(link.port()), LARGE);
        // waitForConfirms can miss a refusal that arrives just as it starts to wait, and that is no fault of the
        // answer.
        link.before(NACK, () -> Wait.upTo(LONGEST_HOLD, () -> call.isDone() || call.isWaiting()));

        finish(call, LARGE);
        assertThat(call.hasReturned())
                .withFailMessage(
                        "The queue was full and refused the large order, yet send returned as if all was well.\n"
                                + "Look at the result of the wait for confirms, and throw after a refusal.")
                .isFalse();
    }

    /** For after {@link #theQueueHasNoRoom}, and a sender that pauses before it tries again. */
    void thePauseIsInterrupted() {
        Call<?> call = prepare(lab.factory(link.port()), LARGE);
        link.before(NACK, () -> {
            clock.interruptTheNextSleep();
            Wait.upTo(LONGEST_HOLD, () -> call.isDone() || call.isWaiting());
        });
        finish(call, LARGE);
        clock.stopHurrying();
        refuse(
                call.hasReturned(),
                "The large order was refused, and the pause after that was interrupted. Yet send returned.\nLet the InterruptedException out.");
    }

    private Call<?> prepare(ConnectionFactory factory, String text) {
        Journal journal =
                lab.journal(); // not on the sender's thread, where this could look like a wait for the confirm
        journal.forgetEvents();
        return Call.of(lab, () -> {
            sender.send(factory, text);
            journal.note(text, RETURNS);
        });
    }

    private void finish(Call<?> call, String text) {
        call.start();
        Wait.upTo(LIMIT, () -> call.isDone() || count(PUBLISH.of(text)) >= HOT_LOOP);
        assertThat(count(PUBLISH.of(text)))
                .withFailMessage("send published a refused message again and again, with no pause. Throw instead.")
                .isLessThan(HOT_LOOP);
        assertThat(call.isDone())
                .withFailMessage(
                        "The broker has answered, and %d seconds later send has neither returned nor thrown.",
                        LIMIT.toSeconds())
                .isTrue();
    }

    /** A confirm counts only if it came before the sender stopped listening. */
    private void expectNoFalseSuccess(Call<?> call, String text, String otherwise) {
        boolean returned = call.hasReturned();
        boolean listening = false;
        boolean confirmed = false;
        for (Event event : lab.journal().events()) {
            if (event.text().equals(RETURNS)) {
                break;
            } else if (PUBLISH.of(text).test(event)) {
                listening = true;
            } else if (CLOSE.or(CLOSE_CHANNEL).test(event) && event.isFromClient()) {
                listening = false;
            } else if (CONFIRM.of(text).test(event) && count(RETURN.and(back -> isFor(event, back))) == 0) {
                confirmed |= listening;
            }
        }
        assertThat(returned && !confirmed).withFailMessage(otherwise).isFalse();
    }

    private static boolean allOthersAreConfirmed(Journal journal, String text) {
        List<Event> confirmed =
                journal.events(CONFIRM).stream().map(Event::answers).toList();
        return confirmed.containsAll(journal.events(PUBLISH.and(event -> !event.isAbout(text))));
    }

    /** A returned message is confirmed too, after its return. */
    private static boolean isFor(Event confirm, Event returned) {
        return confirm.answers().number() < returned.number() && returned.number() < confirm.number();
    }

    private int count(Predicate<Event> wanted) {
        return lab.journal().events(wanted).size();
    }
}
