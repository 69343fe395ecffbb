package workshop.durability;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static workshop.lab.journal.Kind.CONFIRM;
import static workshop.lab.journal.Kind.NACK;
import static workshop.lab.journal.Kind.PUBLISH;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.GetResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import workshop.common.Text;
import workshop.durability.checking.Retries;
import workshop.durability.checking.Sending;
import workshop.durability.exercise.OrderBook;
import workshop.lab.ExerciseCheck;
import workshop.lab.Ledger;
import workshop.lab.Link;
import workshop.lab.Sandbox;
import workshop.lab.Trap;
import workshop.lab.Wait;
import workshop.lab.answer.Lasting;
import workshop.lab.answer.Listeners;
import workshop.lab.answer.LongText;
import workshop.lab.answer.Program;
import workshop.lab.journal.Journal;

@ExerciseCheck
class OrderBookCheck {
    private static final String QUEUE = "lesson05.order-book";
    private static final String STUCK = "record neither returned nor threw.";
    /** Two customers can order the same thing. */
    private static final List<String> TEXTS = List.of("tea", "tea", " Crème brûlée, 绿茶\n", "", LongText.TEXT);

    private Program book;

    Class<?> answer() {
        return OrderBook.class;
    }

    @BeforeEach
    void startTheProgram() throws Exception {
        book = new Program(answer());
    }

    @Test
    @Order(1)
    void anOrderWithNoConfirmIsNotRecorded(Sandbox lab) throws Exception {
        assertThat(recordIntoSilence(lab, /* interrupt= */ false))
                .withFailMessage("No confirm came for order 1, yet record returned as if it was safe.%n"
                        + "Only the confirm says that the broker has it. Wait for that, and let a timeout out.")
                .isNotNull();

        lab.journal().forgetEvents();
        Link link = lab.network().link();
        link.before(PUBLISH, link::cut);
        Channel second = lab.channel();
        assertThat(Sending.start(lab, () -> record(lab, second, "order 1", "tea"))
                        .failure(STUCK))
                .withFailMessage(
                        "The caller tried order 1 again, and it did not reach the broker. Yet record returned.%n"
                                + "Send it at each call, and let the exception out if the connection breaks.")
                .isNotNull();
        Wait.until("the client has seen the cut", () -> !second.isOpen());
        assertThat(Sending.start(lab, () -> record(lab, second, "order 1", "tea"))
                        .failure(STUCK))
                .withFailMessage("The channel was closed already, yet record returned as if order 1 was safe. Throw.")
                .isNotNull();

        lab.journal().forgetEvents();
        assertThat(recordIntoSilence(lab, /* interrupt= */ true))
                .withFailMessage("The wait for order 1 was interrupted, and record returned as if it was safe.%n"
                        + "An interrupt is not a confirm. Let the exception out.")
                .isNotNull();
    }

    @Test
    @Order(2)
    void eachOrderIsInTheQueueOnceAndUnchanged(Sandbox lab) throws Exception {
        recordAll(lab);

        List<GetResponse> messages = lab.queues().drain(QUEUE);
        for (int i = 0; i < TEXTS.size(); i++) {
            String id = idOf(i + 1);
            AMQP.BasicProperties properties = messages.get(i).getProps();
            assertThat(properties.getMessageId())
                    .withFailMessage("%s has the message id %s. Keep its id.", id, properties.getMessageId())
                    .isEqualTo(id);
            assertThat(Text.show(messages.get(i).getBody()))
                    .withFailMessage(
                            "The text of %s has changed. The body must be the text, in UTF-8. Name that charset.", id)
                    .isEqualTo(TEXTS.get(i));
            Lasting.requireNoExpiration(id, properties);
        }
        Lasting.requireOfAll(lab.journal().events());
        leavesTheStartersQueueAlone(lab);
    }

    @Test
    @Order(3)
    void aRefusedOrderIsNotRecorded(Sandbox lab) throws Exception {
        lab.queues().policy("lesson05.full", QUEUE, Map.of("max-length", 1, "overflow", "reject-publish"));
        Channel channel = lab.channel();
        Journal journal = lab.journal();
        for (String id : Ledger.ids("order ", 50)) { // a quorum queue takes a few more than its limit
            Sending call = Sending.startWithLateNacks(lab, lab.network().link(), () -> record(lab, channel, id, "tea"));
            Retries.watch(book.clock(), () -> journal.count(NACK), call::isDone, "The full queue was offered " + id);
            if (!call.isDone() || call.failure(STUCK) != null) {
                if (call.isDone() && book.clock().skips() > 0) {
                    interruptThePauseAfterARefusal(lab);
                }
                return;
            }
            assertThat(journal.count(NACK))
                    .withFailMessage(
                            "The queue was full and refused %s, yet record returned as if it was safe.%n"
                                    + "A nack means that the broker does not have it. Throw.",
                            id)
                    .isZero();
        }
    }

    @Test
    @Order(4)
    @Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD) // a broker has to boot
    void ordersSurviveACrashOfTheBroker(Sandbox lab) throws Exception {
        Ledger ledger = recordAll(lab);
        if ("quorum".equals(lab.management().getQueue(lab.vhost(), QUEUE).getType())) {
            lab.node().saveNewQuorumQueues();
        }
        if (!lab.node().isAtLeast("4.2")) { // the metadata store of 4.1 can forget a new queue of any type
            lab.node().run("rabbitmqctl", "eval", "catch mnesia:sync_log().");
        }
        lab.node().kill();
        lab.node().start();
        int survivors = lab.queues().ready(QUEUE);

        startTheProgram();
        record(lab, lab.channel(), "order 6", "tea");
        ledger.confirmed("order 6");

        lab.queues().drain(QUEUE).forEach(each -> ledger.applied(each.getProps().getMessageId()));
        assertThat(ledger.isExact())
                .withFailMessage(
                        "The broker confirmed every order, was killed, and came back. %s%n%s",
                        ledger.report(),
                        survivors < TEXTS.size()
                                ? "The queue survived, because it is durable. That says nothing about the messages in it."
                                : "The orders survived that. Then the program started again, and emptied the queue.")
                .isTrue();
    }

    /** An answer that wants another type of queue may throw. */
    private void leavesTheStartersQueueAlone(Sandbox lab) throws Exception {
        lab.queues().channel().queueDelete(QUEUE);
        Fixtures.declareClassic(lab, QUEUE, 0);
        lab.journal().forgetEvents();
        lab.journal().fault("the starter's classic queue is still there, and the program starts");
        startTheProgram();
        Channel channel = lab.channel();
        Sending.start(lab, () -> record(lab, channel, "order 6", "tea")).failure(STUCK);
        Lasting.requireNothingRemoved(lab.journal().events());
    }

    private void interruptThePauseAfterARefusal(Sandbox lab) throws Exception {
        lab.journal().forgetEvents();
        Channel channel = lab.channel();
        book.clock().skipPauses(() -> true);
        book.clock().interruptTheNextSleep();
        Sending call =
                Sending.startWithLateNacks(lab, lab.network().link(), () -> record(lab, channel, "order 51", "tea"));
        assertThat(call.failure(STUCK) != null || !lab.journal().events(CONFIRM).isEmpty())
                .withFailMessage(
                        "order 51 was refused, and the pause after that was interrupted. Yet record returned.%nLet the InterruptedException out.")
                .isTrue();
    }

    /** The order is lost on its way. Then the wait for its confirm is interrupted, or its time runs out. */
    private Throwable recordIntoSilence(Sandbox lab, boolean interrupt) throws Exception {
        Link link = lab.network().link();
        Trap lost = link.before(PUBLISH, link::swallowRequests);
        book.clock().shortenWaits(Duration.ofMillis(1), () -> !interrupt && Fixtures.hasStruck(lab, lost));
        Channel channel = lab.channel();
        Sending call = Sending.start(lab, () -> record(lab, channel, "order 1", "tea"));
        Fixtures.awaitLoss(lab, lost, call);
        if (interrupt) {
            call.interrupt();
        }
        call.awaitEndOrLongWait(book.clock());
        lost.disarm();
        link.cut();
        Throwable failure = call.failure(STUCK);
        book.clock().stopHurrying();
        assertThat(failure != null || lost.hasStruck())
                .withFailMessage("record returned, and had published nothing.")
                .isTrue();
        return failure;
    }

    private Ledger recordAll(Sandbox lab) throws Exception {
        Ledger ledger = new Ledger("orders");
        Channel first = lab.channel();
        Channel second = first.getConnection().createChannel();
        for (String text : TEXTS) {
            Channel channel = ledger.sentCount() < 3 ? first : second;
            String id = idOf(ledger.sentCount() + 1);
            Sending.start(lab, () -> record(lab, channel, id, text)).finish(STUCK);
            ledger.confirmed(id);
            assertThat(catchThrowable(() -> lab.queues().ready(QUEUE)))
                    .withFailMessage("There is no queue %s for others to read. It must not be exclusive.", QUEUE)
                    .isNull();
            int ready = lab.queues().ready(QUEUE);
            assertThat(ready)
                    .withFailMessage(
                            "After %s the queue should hold %d, and it holds %d. Each order must be there once.",
                            id, ledger.sentCount(), ready)
                    .isEqualTo(ledger.sentCount());
        }
        Listeners.requireNoPile(first, 3);
        return ledger;
    }

    /** The last is one that a clean-up would change. */
    private static String idOf(int number) {
        return number < TEXTS.size()
                ? "order " + number
                : " Order " + number + " of Zoë's " + "very ".repeat(20) + "long day ";
    }

    private void record(Sandbox lab, Channel channel, String id, String text) throws Exception {
        book.call("record", channel, id, text);
        lab.journal().note(id, "record returns");
    }
}
