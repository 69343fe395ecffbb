package workshop.durability;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static workshop.lab.journal.Kind.ACK;
import static workshop.lab.journal.Kind.CONFIRM;
import static workshop.lab.journal.Kind.CONSUME;
import static workshop.lab.journal.Kind.DELIVER;
import static workshop.lab.journal.Kind.GET;
import static workshop.lab.journal.Kind.NOTE;
import static workshop.lab.journal.Kind.PUBLISH;
import static workshop.lab.journal.Kind.REJECT;
import static workshop.lab.journal.Kind.RETURN;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import workshop.common.Subscription;
import workshop.durability.checking.Retries;
import workshop.durability.checking.Sending;
import workshop.durability.exercise.Packer;
import workshop.lab.ExerciseCheck;
import workshop.lab.Ledger;
import workshop.lab.Life;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.lab.answer.Failure;
import workshop.lab.answer.Lasting;
import workshop.lab.answer.LongText;
import workshop.lab.answer.Program;
import workshop.lab.answer.SlowWork;
import workshop.lab.journal.Event;

@ExerciseCheck
@Timeout(value = 90, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class PackerCheck {
    private static final String QUEUE = "lesson05.packing";
    private static final int BACKLOG = 31;
    private static final int MOST_HELD = 10;
    private static final Duration TIME_TO_ACK = Duration.ofSeconds(10);
    private static final String FREE = "the free packer";
    /** What takes an order out of its queue for good. */
    private static final Predicate<Event> REMOVAL = ACK.or(REJECT.and(event -> !event.isRequeue()));

    private Sandbox lab;

    Class<?> answer() {
        return Packer.class;
    }

    @BeforeEach
    void declare(Sandbox lab) throws Exception {
        this.lab = lab;
        Fixtures.declareClassic(lab, QUEUE, 0);
    }

    @Test
    @Order(1)
    void aSecondPackerTakesOverTheBacklog() throws Exception {
        Ledger ledger = Fixtures.send(lab, QUEUE, BACKLOG);
        Life slow = new Life(lab);
        CompletableFuture<String> inHand = new CompletableFuture<>();
        Consumer<String> stuck = Fixtures.stuck(lab);
        start(new Program(answer()), slow.channel(), order -> {
            if (inHand.complete(order)) {
                lab.journal().note(order, "the slow packer starts on " + order);
                stuck.accept(order);
            }
            pack(order, ledger); // an answer with several threads gets here
        });
        assertThat(lab.journal().count(CONSUME) + lab.journal().count(GET))
                .withFailMessage("start returned, and the packer has not subscribed to its queue.")
                .isPositive();
        assertThat(Wait.upTo(TIME_TO_ACK, inHand::isDone))
                .withFailMessage(
                        "%d orders wait, and after %d seconds the packer has started on none.",
                        BACKLOG, TIME_TO_ACK.toSeconds())
                .isTrue();
        assertNoEarlyAck();

        Channel free = lab.factory().newConnection(FREE).createChannel();
        start(new Program(answer()), free, order -> pack(order, ledger));
        boolean restIsPacked =
                awaitWhileItPacks(ledger, () -> sentToTheSlowPacker().containsAll(ledger.lost()));

        assertNoEarlyAck();
        assertThat(restIsPacked)
                .withFailMessage(
                        "The free packer has packed %d, and then none for %d seconds, though orders are waiting.%n"
                                + "The next order comes only when it acknowledges one that it has packed.",
                        ledger.distinctCount(), TIME_TO_ACK.toSeconds())
                .isTrue();
        int held = ledger.lost().size();
        assertThat(held)
                .withFailMessage(
                        "The slow packer is still on its first order, and holds %d of %d.%n%s",
                        held,
                        BACKLOG,
                        held == BACKLOG
                                ? "A consumer that starts with no prefetch limit is sent the whole backlog at once."
                                : "It has a limit, but may hold ten at most.")
                .isLessThanOrEqualTo(MOST_HELD);

        slow.crash("with " + inHand.join() + " in hand");
        boolean allIsPacked = awaitWhileItPacks(ledger, () -> ledger.lost().isEmpty() || hasDroppedOne(ledger));
        assertNoEarlyAck();
        assertThat(allIsPacked && ledger.lost().isEmpty())
                .withFailMessage(
                        "The slow packer crashed, and the other did not finish the backlog. %s%n"
                                + "An order that is delivered again may not have been packed yet.",
                        ledger.report())
                .isTrue();
    }

    @Test
    @Order(2)
    void eachOrderIsPackedOnceAndThenAcknowledged() throws Exception {
        List<String> orders = List.of("tea", "tea", " Crème brûlée, 绿茶\n", "", "rice", "milk", LongText.NAME);
        List<String> packed = new CopyOnWriteArrayList<>();
        Object started = start(new Program(answer()), lab.channel(), order -> packed.add(LongText.brief(order)));
        for (String order : orders) { // with no ids: two customers can order the same thing
            String text = order.equals(LongText.NAME) ? LongText.TEXT : order;
            lab.queues().channel().basicPublish("", QUEUE, null, text.getBytes(UTF_8));
        }

        assertThat(Wait.upTo(TIME_TO_ACK, () -> lab.journal().count(ACK) >= orders.size()))
                .withFailMessage(
                        "Of %d orders, only %d are acknowledged after %d seconds.%n"
                                + "Acknowledge each one when it is packed, or a restart packs it again.",
                        orders.size(), lab.journal().count(ACK), TIME_TO_ACK.toSeconds())
                .isTrue();
        for (String order : packed) {
            assertThat(orders)
                    .withFailMessage(
                            "It packed '%s', which nobody sent.%nPack the body as it is. It is UTF-8: name that charset.",
                            order)
                    .contains(order);
        }
        assertThat(packed.stream().sorted().toList())
                .withFailMessage(
                        "Sent %d orders, and it packed %d. Pack each order once.%nTwo orders can have the same text, and an order can be empty.",
                        orders.size(), packed.size())
                .isEqualTo(orders.stream().sorted().toList());

        if (started instanceof Subscription subscription) {
            subscription.close();
        }
        assertThat(Wait.upTo(TIME_TO_ACK, () -> lab.queues().consumers(QUEUE) == 0))
                .withFailMessage("The packer cannot be stopped. Return the Subscription that you gave to basicConsume.")
                .isTrue();
    }

    @Test
    @Order(3)
    void anOrderWhosePackingFailsIsNotLost() throws Exception {
        Fixtures.send(lab, QUEUE, 1);
        // The later packers get it as a redelivery. Neither that nor the class of the failure is a reason to drop it.
        for (Failure failure : Failure.values()) {
            isKeptAfter(failure);
        }
        isKeptAfterAnInterruptedPause();
    }

    /** The packer may then do anything but let go of the order. */
    private void isKeptAfterAnInterruptedPause() throws Exception {
        lab.journal().forgetEvents();
        Program packer = new Program(answer());
        AtomicInteger tries = new AtomicInteger();
        start(packer, lab.channel(), order -> {
            if (tries.incrementAndGet() == 1) {
                lab.journal().note(order, "the next pause is interrupted, after packing " + order + " fails");
                packer.clock().interruptTheNextSleep();
                Failure.ILLEGAL_STATE.raise();
            }
            lab.journal().note(order, order + " is packed");
        });
        Wait.upTo(TIME_TO_ACK, () -> tries.get() > 0);
        Wait.upTo(Duration.ofSeconds(1), () -> hasLetGo(tries.get()));
        assertNotDropped();
    }

    private void assertNotDropped() {
        assertNoEarlyAck();
        for (Event copy : lab.journal().events(PUBLISH)) {
            Lasting.requireOfMessage(
                    "The copy of " + copy.message().text(), copy.message().properties());
        }
        assertThat(lab.journal().events(REJECT.and(event -> !event.isRequeue())))
                .withFailMessage("Packing order 1 failed, and the packer rejected it without requeue.%n"
                        + "This queue has no parking queue, so the order is gone.")
                .isEmpty();
    }

    private void isKeptAfter(Failure failure) throws Exception {
        lab.journal().forgetEvents();
        Program packer = new Program(answer());
        AtomicInteger tries = new AtomicInteger();
        packer.clock().skipPauses(() -> tries.get() > 0);
        Channel channel = lab.channel();
        start(packer, channel, order -> {
            lab.journal().note(order, "with " + failure + ", packing " + order + " fails");
            tries.incrementAndGet();
            failure.raise();
        });
        Retries.watch(packer.clock(), tries::get, () -> hasLetGo(tries.get()), "The packer tried order 1");

        assertNotDropped();
        assertThat(packer.clock().longestPause())
                .withFailMessage(
                        "Packing order 1 kept failing, and the pause grew to %d seconds. The most is 10.",
                        packer.clock().longestPause().toSeconds())
                .isLessThanOrEqualTo(TIME_TO_ACK);
        assertThat(tries.get() > 1
                        || hasLetGo(tries.get())
                        || !lab.journal().events(REJECT).isEmpty())
                .withFailMessage("Packing order 1 failed. The packer still holds it, and does not try again.%n"
                        + "It fills the prefetch for good. Let the exception out: Subscription then hands it back.")
                .isTrue();
        channel.getConnection().abort();
        Wait.until("the packer is gone", () -> lab.queues().consumers(QUEUE) == 0);
        if (!lab.journal().events(ACK).isEmpty() && lab.queues().ready(QUEUE) == 0) { // it has moved the order
            Fixtures.send(lab, QUEUE, 1);
        }
    }

    @Test
    @Order(4)
    void anOrderThatIsTriedAgainIsPackedOnceAndAcknowledged() throws Exception {
        Ledger ledger = Fixtures.send(lab, QUEUE, 1);
        Program packer = new Program(answer());
        AtomicInteger tries = new AtomicInteger();
        packer.clock().skipPauses(() -> tries.get() > 0);
        start(packer, lab.channel(), order -> {
            if (tries.incrementAndGet() == 1) {
                lab.journal().note(order, "packing " + order + " fails");
                throw new IllegalStateException("the box is torn");
            }
            pack(order, ledger);
        });

        boolean isThrough = awaitWhileItPacks(
                ledger, () -> hasLetGo(tries.get()) || !ledger.duplicated().isEmpty());

        assertNoEarlyAck();
        assertThat(ledger.duplicated())
                .withFailMessage("Packing order 1 failed once, and then it was packed twice.%n"
                        + "Stop at the first try that works, and do not hand the order back as well.")
                .isEmpty();
        assertThat(isThrough)
                .withFailMessage(
                        "Packing order 1 failed once, and after %d seconds the packer still holds it.%n"
                                + "Acknowledge it when a later try works, or let it go back to the queue.",
                        TIME_TO_ACK.toSeconds())
                .isTrue();
    }

    @Test
    @Order(5)
    void aSlowOrderIsNotTakenForPacked() throws Exception {
        Program packer = new Program(answer());
        SlowWork.requireNoAck(lab, packer.clock(), work -> {
            start(packer, lab.channel(), order -> work.run());
            lab.queues().publish("", QUEUE, List.of(SlowWork.MESSAGE));
        });
    }

    /** The time limit starts again with each order that is packed. */
    private static boolean awaitWhileItPacks(Ledger ledger, Callable<Boolean> done) throws Exception {
        while (!done.call()) {
            int packed = ledger.distinctCount();
            if (!Wait.upTo(TIME_TO_ACK, () -> done.call() || ledger.distinctCount() > packed)) {
                return false;
            }
        }
        return true;
    }

    private List<String> sentToTheSlowPacker() {
        return lab.journal().events(DELIVER.and(event -> !event.client().name().equals(FREE))).stream()
                .map(event -> event.message().text())
                .toList();
    }

    private boolean hasDroppedOne(Ledger ledger) {
        List<Event> gone = lab.journal().events(REMOVAL);
        return ledger.lost().stream().anyMatch(order -> gone.stream().anyMatch(event -> event.isAbout(order)));
    }

    /** Whether the packer is through with the one order: it has stopped, or the order is gone from the queue. */
    private boolean hasLetGo(int tries) throws Exception {
        boolean gone = !lab.journal().events(REMOVAL).isEmpty();
        return gone
                || (tries > 0
                        && lab.queues().consumers(QUEUE) == 0
                        && lab.journal().unacked() == 0);
    }

    /** An order may be acknowledged once it is packed, or once another queue has confirmed a copy of it. */
    private void assertNoEarlyAck() {
        List<Event> events = lab.journal().events();
        for (Event ack : events.stream().filter(ACK).toList()) {
            String order = ack.message() == null ? "an order" : ack.message().text();
            List<Event> before = events.stream()
                    .filter(event -> event.number() < ack.number() && event.isAbout(order))
                    .toList();
            boolean packed = before.stream().anyMatch(event -> event.text().endsWith("is packed"));
            boolean moved = before.stream().anyMatch(CONFIRM) && before.stream().noneMatch(RETURN);
            boolean failed =
                    before.stream().anyMatch(NOTE.and(event -> event.text().endsWith("fails")));
            String advice = ack.method() instanceof AMQP.Basic.Ack sent && sent.getMultiple()
                    ? "An ack with multiple covers every earlier order too."
                    : "Acknowledge each order by hand, after its work.";
            assertThat(packed || moved)
                    .withFailMessage(
                            failed
                                    ? "Packing %s failed, yet the packer acknowledged it. So the order is gone."
                                    : "%s is not packed yet, but it is acknowledged.%n" + "A crash now would lose it. "
                                            + advice,
                            order)
                    .isTrue();
        }
    }

    private void pack(String order, Ledger ledger) {
        lab.journal().note(order, order + " is packed");
        ledger.applied(order);
    }

    private Object start(Program packer, Channel channel, Consumer<String> pack) throws Exception {
        CompletableFuture<Object> started = new CompletableFuture<>();
        Sending.start(lab, () -> started.complete(packer.call("start", channel, QUEUE, pack)))
                .finish("start must return once the packer has subscribed, and it still runs.");
        return started.join();
    }
}
