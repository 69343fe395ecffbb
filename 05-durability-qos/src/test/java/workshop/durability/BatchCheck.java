package workshop.durability;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static workshop.durability.BatchCaller.QUEUE;
import static workshop.lab.journal.Kind.NACK;
import static workshop.lab.journal.Kind.PUBLISH;

import com.rabbitmq.client.Connection;
import com.rabbitmq.client.Recoverable;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.function.IntSupplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import workshop.durability.checking.Retries;
import workshop.durability.checking.Sending;
import workshop.durability.exercise.Batch;
import workshop.lab.ExerciseCheck;
import workshop.lab.Ledger;
import workshop.lab.Link;
import workshop.lab.Sandbox;
import workshop.lab.Trap;
import workshop.lab.Wait;
import workshop.lab.answer.Clock;
import workshop.lab.journal.Event;
import workshop.lab.journal.Journal;
import workshop.lab.journal.Kind;

@ExerciseCheck
@Timeout(value = 90, threadMode = Timeout.ThreadMode.SEPARATE_THREAD) // several calls, and each may be slow
class BatchCheck {
    private static final String STUCK =
            "The fault is over, and the batch still waits. A closed channel brings no confirms.";
    private static final int QUEUE_BYTES = 100_000;

    private Sandbox lab;
    private BatchCaller caller;
    private Link link;
    private boolean sendsAhead;

    Class<?> answer() {
        return Batch.class;
    }

    @BeforeEach
    void connect(Sandbox lab) throws Exception {
        this.lab = lab;
        Fixtures.declare(lab, QUEUE, Map.of("x-max-length-bytes", QUEUE_BYTES, "x-overflow", "reject-publish"));
        Sending.start(lab, () -> caller = new BatchCaller(lab, answer())).finish("The constructor did not return.");
        link = caller.link;
    }

    @Test
    @Order(1)
    void theConnectionBreaksBeforeFlush() throws Exception {
        caller.startAnotherBatch();
        cutBetween(3, 1);
        cutBetween(120, 0);
        if (sendsAhead) { // otherwise this batch would take many seconds
            cutBetween(1_100, 0);
        }
        caller.closeAndAssertNothingIsOpen();
    }

    @Test
    @Order(2)
    void theConnectionBreaksDuringFlushAndDuringTheResend() throws Exception {
        loseInTurn(1);
        loseInTurn(3);
        loseInTurn(2, 2);
        loseInTurn(1, 1, 2);
        loseAndThenFailToPublish();
        failToPublishANewOrder();
        blinkAgainAndAgain();
    }

    @Test
    @Order(3)
    void withoutAFaultEachOrderIsSentOnce() throws Exception {
        for (int count : List.of(1, 0, 12)) {
            addAndFlush(count).finish("Nothing is broken, and the batch does not return.");
            Ledger ledger = caller.assertAllInTheQueue();
            assertThat(ledger.duplicated())
                    .withFailMessage("%s%nNothing broke this time, so nothing should be sent twice.", ledger.report())
                    .isEmpty();
        }
    }

    @Test
    @Order(4)
    void aRefusedOrderIsKeptUntilThereIsRoom() throws Exception {
        lab.queues().channel().basicPublish("", QUEUE, null, new byte[QUEUE_BYTES - 20]); // leaves room for one order
        lab.queues().channel().waitForConfirmsOrDie(30_000);
        Journal journal = lab.journal();
        Sending call = Sending.startWithLateNacks(lab, link, this::offerAndFlushTwice);
        IntSupplier tries = () -> (journal.count(NACK) + 2) / 3; // a try has up to three orders
        Retries.watch(caller.batch.clock(), tries, call::isDone, "The full queue was sent the batch");

        lab.queues().channel().basicGet(QUEUE, /* autoAck= */ true);
        finishAfterTheFault(call);
        caller.closeAndAssertNothingIsOpen();
    }

    @Test
    @Order(5)
    void neitherATimeoutNorAnInterruptIsAConfirm() throws Exception {
        Trap lost = link.before(PUBLISH, link::swallowRequests);
        caller.batch.clock().shortenWaits(Duration.ofMillis(1), () -> Fixtures.hasStruck(lab, lost));
        Sending call = Sending.start(lab, this::offerAndFlushTwice);
        Fixtures.awaitLoss(lab, lost, call);
        call.awaitEndOrLongWait(caller.batch.clock());
        caller.batch.clock().stopHurrying();
        cutAndFinish(call, lost, "A timeout is not a confirm.");

        Trap lostAgain = link.before(PUBLISH, link::swallowRequests);
        Sending interrupted = Sending.start(lab, () -> {
            caller.offer(2);
            caller.flushOnce();
        });
        Fixtures.awaitLoss(lab, lostAgain, interrupted);
        interrupted.interrupt();
        interrupted.awaitEndOrLongWait(caller.batch.clock());
        cutAndFinish(interrupted, lostAgain, "An interrupt is not a confirm.");
    }

    @Test
    @Order(6)
    void theOrdersOutlastALongOutage() throws Exception {
        link.refuseNewConnections();
        caller.cut();
        Sending call = Sending.start(lab, this::offerAndFlushTwice);
        Retries.watch(caller.batch.clock(), caller.factory::failedAttempts, call::isDone, "The batch tried to connect");
        if (call.isDone() && call.failure(STUCK) != null) {
            caller.batch.clock().skipPauses(() -> true);
            call = Sending.start(lab, this::flushAgainAndAgain);
            Wait.upTo(Duration.ofSeconds(3), call::isDone);
            caller.batch.clock().stopHurrying();
        }

        link.restore();
        finishAfterTheFault(call);
    }

    @Test
    @Order(7)
    void anInterruptedPauseIsNotAConfirm() throws Exception {
        link.refuseNewConnections();
        caller.cut();
        caller.batch.clock().interruptTheNextSleep();
        Sending call = Sending.start(lab, () -> {
            caller.offer(1);
            caller.flushOnce();
        });
        Retries.watch(caller.batch.clock(), caller.factory::failedAttempts, call::isDone, "The batch tried to connect");
        link.restore();
        finishAfterTheFault(call);
    }

    /** All orders but the first are lost, and the link is cut. Then more are added, and the batch is flushed. */
    private void cutBetween(int ordersBefore, int ordersAfter) throws Exception {
        Trap lost = link.before(PUBLISH.number(2), link::swallowRequests);
        Sending adding = Sending.start(lab, () -> caller.add(ordersBefore));
        Fixtures.awaitLoss(lab, lost, adding);
        lost.disarm();
        cutAndLetTheClientRecover();
        adding.finish(STUCK);

        addAndFlush(ordersAfter).finish(STUCK);
        List<Kind> kinds = lab.journal().events(PUBLISH.or(Kind.CONFIRM).and(event -> !event.isSwallowed())).stream()
                .map(Event::kind)
                .toList();
        sendsAhead = Collections.indexOfSubList(kinds, Collections.nCopies(5, PUBLISH)) >= 0;
        caller.assertAllInTheQueue();
    }

    /** On one connection after another, the publish with that number and all after it are lost, and then the link is cut. */
    private void loseInTurn(int... publishes) throws Exception {
        Trap lost = link.before(PUBLISH.number(publishes[0]), link::swallowRequests);
        Sending call = addAndFlush(3);
        for (int next = 1; next <= publishes.length; next++) {
            Fixtures.awaitLoss(lab, lost, call);
            lost.disarm();
            if (next < publishes.length) {
                lost = link.before(PUBLISH.number(publishes[next]), link::swallowRequests);
            }
            caller.cut();
        }
        call.finish(STUCK);
        caller.assertAllInTheQueue();
    }

    /** The first publish of the resend throws, while the other orders still wait for their turn. */
    private void loseAndThenFailToPublish() throws Exception {
        Trap lost = link.before(PUBLISH, link::swallowRequests);
        Sending call = addAndFlush(3);
        Fixtures.awaitLoss(lab, lost, call);
        lost.disarm();
        caller.failingPublish.onTheNextConnection();
        caller.cut();
        call.finish(STUCK);
        caller.assertAllInTheQueue();
    }

    /** The channel looks open, and the first publish of an order throws. If add hides that, it must keep the order. */
    private void failToPublishANewOrder() throws Exception {
        caller.failingPublish.onTheNextPublish();
        addAndFlush(2).finish(STUCK);
        caller.assertAllInTheQueue();
    }

    private void blinkAgainAndAgain() throws Exception {
        Clock clock = caller.batch.clock();
        clock.skipPausesExactly(() -> true);
        for (int blinks = 0; blinks < 8; blinks++) {
            cutAndLetTheClientRecover();
            addAndFlush(1).finish(STUCK);
        }
        clock.stopHurrying();
        caller.assertAllInTheQueue();
        assertThat(clock.longestPause())
                .withFailMessage(
                        "The link has blinked many times, and the batch now pauses for %d seconds though all is well.%n"
                                + "Start with the shortest pause again after each success.",
                        clock.longestPause().toSeconds())
                .isLessThan(Sending.LIMIT);
    }

    private void cutAndLetTheClientRecover() {
        List<Connection> open = caller.factory.openConnections();
        int recoveries = caller.factory.recoveries();
        CountDownLatch unaware = new CountDownLatch(open.size());
        open.forEach(
                each -> each.addShutdownListener(cause -> unaware.countDown())); // runs once its channels are closed
        caller.cut();
        Wait.upTo(Sending.LIMIT, () -> unaware.getCount() == 0);
        if (open.stream().anyMatch(Recoverable.class::isInstance)) {
            Wait.upTo(Duration.ofSeconds(10), () -> caller.factory.recoveries() > recoveries);
        }
    }

    private Sending addAndFlush(int orders) {
        return Sending.start(lab, () -> {
            caller.add(orders);
            caller.flush();
        });
    }

    /** The second flush meets the same fault. It must not return just because the first has reported it. */
    private void offerAndFlushTwice() throws Exception {
        caller.offer(3);
        if (catchThrowable(caller::flushOnce) != null) {
            caller.flushOnce();
        }
    }

    /** No number of failures is a reason to forget an order. */
    private void flushAgainAndAgain() throws Exception {
        for (int call = 0; call < 110; call++) {
            if (catchThrowable(caller::flushOnce) == null) {
                return;
            }
        }
        caller.flushOnce();
    }

    private void cutAndFinish(Sending call, Trap loss, String cause) throws Exception {
        loss.disarm();
        assertThat(call.isDone()
                        && call.failure(STUCK) == null
                        && !caller.unconfirmed().isEmpty())
                .withFailMessage(
                        () -> "No confirm came for " + caller.unconfirmed().get(0) + ", yet flush returned.\n" + cause
                                + " Throw, and keep the orders.")
                .isFalse();
        caller.cut();
        finishAfterTheFault(call);
    }

    private void finishAfterTheFault(Sending call) throws Exception {
        if (call.failure(STUCK) != null) {
            addAndFlush(0).finish(STUCK);
        }
        caller.assertAllInTheQueue();
    }
}
