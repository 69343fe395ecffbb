package workshop.simple;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static workshop.lab.journal.Kind.CONFIRM;
import static workshop.lab.journal.Kind.CONNECT;
import static workshop.lab.journal.Kind.OPEN_CHANNEL;
import static workshop.lab.journal.Kind.PUBLISH;

import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.GetResponse;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import workshop.lab.ExerciseCheck;
import workshop.lab.Ledger;
import workshop.lab.Sandbox;
import workshop.lab.answer.Clock;
import workshop.lab.answer.Lasting;
import workshop.lab.answer.LongText;
import workshop.lab.answer.Program;
import workshop.lab.journal.Journal;
import workshop.simple.exercise.Checkout;

@ExerciseCheck
class CheckoutCheck {
    /** Not sorted, and with two customers who order the same. */
    private static final List<String> ORDERS =
            List.of("tea", "crème brûlée", "coffee", "tea", "绿茶", " two scones\n", "order 10", "order 9", "Tea", "");

    interface Answer {
        void send(ConnectionFactory factory, List<String> orders) throws Exception;
    }

    private Answer checkout;

    Class<?> answer() {
        return Checkout.class;
    }

    /** One test, since each new sandbox would make the verdict slower. */
    @Test
    void sendsEveryOrderOverOneConnectionOrThrows(Sandbox lab) throws Exception {
        Program program = new Program(answer());
        Clock clock = program.clock();
        checkout = program.behind(Answer.class);
        checkout.send(lab.factory(), ORDERS);

        expectOneConnection(lab.journal());
        expectInTheQueue(lab, ORDERS);
        Lasting.requireNothingRemoved(lab.journal().events());
        SendFaults atTheEnd = new SendFaults(
                lab, Hello.QUEUE, clock, (factory, text) -> checkout.send(factory, List.of("tea", text)));
        atTheEnd.theConfirmIsLate();
        atTheEnd.theWaitIsInterrupted();
        atTheEnd.theConnectionBreaks();
        atTheEnd.theBrokerIsAway();
        new SendFaults(lab, Hello.QUEUE, clock, (factory, text) -> checkout.send(factory, longBatchEndingIn(text)))
                .theConfirmIsLate();

        int longest = expectBatchesOfAnySize(lab);
        expectALongOrderWhole(lab);

        new SendFaults(
                        lab,
                        Hello.QUEUE,
                        clock,
                        (factory, text) -> checkout.send(factory, List.of("tea", text, "coffee")))
                .theQueueHasNoRoom();
        assertThat(lab.queues().drainTexts(Hello.QUEUE))
                .withFailMessage(
                        "One order was refused, and send published the others again. Now the queue has tea twice.\n"
                                + "The queue had taken those already. Throw after a refusal.")
                .doesNotHaveDuplicates();
        expectNoOrderBehindTheCoffee(lab.journal());
        new SendFaults(
                        lab,
                        Hello.QUEUE,
                        clock,
                        (factory, text) -> checkout.send(factory, batchStartingWith(text, longest)))
                .theQueueHasNoRoom();
        assertThat(lab.journal().openConnections())
                .withFailMessage("send left a connection open when a batch failed, or when it was empty.\n"
                        + "A try with resources closes it in every case.")
                .isZero();
    }

    /** 137 orders: an answer that waits after every few orders must also wait for those that are left over. */
    private static List<String> longBatchEndingIn(String last) {
        return Stream.concat(Ledger.ids("order ", 136).stream(), Stream.of(last))
                .toList();
    }

    /** An answer that waits after every few orders must look at the result each time. The others need no room. */
    private static List<String> batchStartingWith(String first, int size) {
        return Stream.concat(Stream.of(first), Collections.nCopies(size - 1, "").stream())
                .toList();
    }

    private static void expectNoOrderBehindTheCoffee(Journal journal) {
        assertThat(journal.events(PUBLISH).stream()
                        .dropWhile(PUBLISH.of("coffee").negate())
                        .skip(1))
                .withFailMessage("One order was refused, and send published it again behind a later one.\n"
                        + "If the queue has room by then, the orders are out of order. Throw after a refusal.")
                .isEmpty();
    }

    /** Returns the size of the longest. */
    private int expectBatchesOfAnySize(Sandbox lab) throws Exception {
        lab.queues().drain(Hello.QUEUE);
        lab.journal().forgetEvents();
        checkout.send(lab.factory(), List.of("tea"));
        checkout.send(lab.factory(), List.of());
        checkout.send(lab.factory(), Ledger.ids("order ", 137));
        expectStored(lab, "batches of 1, 0 and 137 orders", 138);

        if (sendsAhead(lab.journal())) { // otherwise this batch would take many seconds
            checkout.send(lab.factory(), Ledger.ids("order ", 1_037));
            expectStored(lab, "a batch of 1037 orders", 1_037);
            return 1_037;
        }
        return 137;
    }

    private void expectALongOrderWhole(Sandbox lab) throws Exception {
        checkout.send(lab.factory(), List.of(LongText.TEXT));
        assertThat(lab.queues().drainTexts(Hello.QUEUE).stream().map(LongText::brief))
                .withFailMessage("An order was a text of 1 MB, and the queue does not hold it whole, as one message.")
                .containsExactly(LongText.NAME);
    }

    /** Whether it has published two orders in a row with no confirm between them. */
    private static boolean sendsAhead(Journal journal) {
        return journal.events(PUBLISH.or(CONFIRM)).stream()
                .map(event -> PUBLISH.test(event) ? "p" : "c")
                .collect(joining())
                .contains("pp");
    }

    private static void expectStored(Sandbox lab, String after, int expected) throws Exception {
        int stored = lab.queues().channel().queuePurge(Hello.QUEUE).getMessageCount();
        assertThat(stored)
                .withFailMessage("After %s, the queue has %d. It must have all %d, once each.", after, stored, expected)
                .isEqualTo(expected);
    }

    private static void expectOneConnection(Journal journal) {
        assertThat(journal.count(CONNECT))
                .withFailMessage(
                        "Sending 10 orders opened %d connections.%n"
                                + "Each costs a TCP handshake, a log-in and memory on the broker. One is enough.",
                        journal.count(CONNECT))
                .isLessThanOrEqualTo(1);
        assertThat(journal.count(OPEN_CHANNEL))
                .withFailMessage(
                        "Sending 10 orders opened %d channels. Each costs a round trip; one thread needs one.",
                        journal.count(OPEN_CHANNEL))
                .isLessThanOrEqualTo(2);
        assertThat(journal.openConnections())
                .withFailMessage("send left its connection open, so each batch would leak one.")
                .isZero();
    }

    private static void expectInTheQueue(Sandbox lab, List<String> orders) throws Exception {
        assertThat(catchThrowable(() -> lab.queues().ready(Hello.QUEUE)))
                .withFailMessage("There is no queue %s, so the orders are nowhere. Keep Hello.declare.", Hello.QUEUE)
                .isNull();
        assertThat(catchThrowable(() -> Hello.declare(lab.queues().channel())))
                .withFailMessage("send declared another kind of queue than the consumer does. Keep Hello.declare.")
                .isNull();
        if (lab.journal().count(CONFIRM) == 0 && lab.journal().count(PUBLISH) > 0) {
            throw new AssertionError("send returned with no confirm at all. Keep confirmSelect, and the wait.");
        }
        List<GetResponse> stored = lab.queues().drain(Hello.QUEUE);
        List<String> texts =
                stored.stream().map(order -> new String(order.getBody(), UTF_8)).toList();
        assertThat(texts)
                .withFailMessage(
                        "send was given %s%nand the queue has %s%nEvery order must be there: once, unchanged and in order, as UTF-8.",
                        orders.toString().replace("\n", "\\n"), texts.toString().replace("\n", "\\n"))
                .isEqualTo(orders);
        stored.forEach(order -> Lasting.requireOfMessage("An order", order.getProps()));
    }
}
