package workshop.pubsub;

import static org.assertj.core.api.Assertions.assertThat;
import static workshop.lab.journal.Kind.ACK;
import static workshop.lab.journal.Kind.PUBLISH;
import static workshop.lab.journal.Kind.REJECT;
import static workshop.pubsub.FailingWork.LET_IT_THROUGH;
import static workshop.pubsub.FailingWork.WATCH_LIMIT;

import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import workshop.lab.Life;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.lab.answer.Failure;
import workshop.lab.answer.SlowWork;
import workshop.lab.journal.Event;
import workshop.lab.journal.Journal;

/**
 * What every service must come through with no event lost: a deployment, a crash, and a handler that throws. The crash and
 * the failure strike again while the next instance recovers.
 */
final class Mishaps {

    private final Sandbox lab;
    private final Checkout checkout;
    private final Service service;

    Mishaps(Sandbox lab, Checkout checkout, Service service) {
        this.lab = lab;
        this.checkout = checkout;
        this.service = service;
    }

    /** The service is running, and has had every event so far. */
    void play() throws Exception {
        deployment();
        QueueRules.expectLasting(lab, service.latest());
        crashInTheHandler();
        assertThat(service.latest().prefetch())
                .withFailMessage("The service sets no prefetch before it consumes.\n"
                        + "So one instance takes the whole backlog into its memory, and the others get none of it.")
                .isPositive();
        handlerThatThrows();
        Instance last = service.latest();
        SlowWork.requireNoAck(lab, last.process.clock(), work -> {
            last.setWork(event -> {
                if (event.equals(SlowWork.MESSAGE)) {
                    work.run();
                }
            });
            lab.queues().publish("", last.queue(), List.of(SlowWork.MESSAGE));
        });
    }

    private void deployment() throws Exception {
        service.latest().expectItToLeaveItsQueueAlone();
        service.stop();
        lab.journal().note(checkout.next(), "the service is down");
        checkout.place(3);
        lab.journal().fault("the service starts again");
        service.start();
        checkout.place(1);

        service.expectEachEventOnce(
                checkout,
                "The service was down for three events, and did not find them when it came back.\n"
                        + "Its queue must outlive the connection, and be the same queue at each start.",
                "Events from before the restart came again. Ack each once it is handled.");
    }

    private void crashInTheHandler() throws Exception {
        String event = checkout.next();
        StuckWork stuck = new StuckWork(lab, event);
        service.latest().setWork(stuck);
        checkout.place(2); // an ack of the second must not cover the first
        crashOnceItIsStuck(stuck, event);

        StuckWork stuckAgain = new StuckWork(lab, event);
        service.startWith(stuckAgain);
        crashOnceItIsStuck(stuckAgain, event);

        expectTheNextInstanceToGet(
                event,
                "was in the handler at a crash, and the next instance did not handle it.\n"
                        + "An event that comes again may be unfinished, so do not skip it.");
    }

    private void crashOnceItIsStuck(StuckWork work, String event) {
        Instance doomed = service.latest();
        Wait.upTo(Instance.LIMIT, () -> work.hasBegun() || isGone(event));
        Wait.upTo(Duration.ofSeconds(3), work::hasBegun); // after an early ack, the work is still to come
        Wait.upTo(work.timeForAnEarlyAck(), () -> isGone(event));
        doomed.process.crash(work.hasBegun() ? "while its handler is busy with " + event : "");
        assertThat(work.hasBegun() && isGone(event))
                .withFailMessage(
                        "%s was acked before the handler had finished, and the crash lost it.%n"
                                + "Turn autoAck off, and ack only after the handler has returned.",
                        event)
                .isFalse();
        Wait.upTo(Instance.LIMIT, () -> lab.queues().consumers(doomed.queue()) == 0);
    }

    private void handlerThatThrows() throws Exception {
        String event = checkout.next();
        FailingWork work = new FailingWork(lab, service.latest().process.clock(), event, Failure.exceptions());
        service.latest().setWork(work);
        checkout.place(2);
        watch(work, event, work::hasBeenWatchedEnough);

        // It is now marked as redelivered, and the exception is of another class. Neither is a reason to drop it.
        for (Failure failure :
                Failure.exceptions().stream().skip(work.attempts()).toList()) {
            if (!isGone(event)) {
                FailingWork again = startFailing(event, failure);
                watch(again, event, again::hasBeenWatchedEnough);
            }
        }
        for (Failure failure : Failure.errors()) { // a catch of Exception lets an Error through, and a finally does not
            if (!isGone(event)) {
                FailingWork error = startFailing(event, failure);
                watch(error, event, () -> error.attempts() > 1 || error.isNoLongerTried());
            }
        }
        if (!isGone(event)) {
            interruptThePauseAfterAFailure(event);
        }
        expectTheNextInstanceToGet(
                event,
                "made the handler throw, and is gone from the queue.\nDo not ack or drop an event that has failed.");
    }

    private FailingWork startFailing(String event, Failure failure) throws Exception {
        Life process = new Life(lab);
        FailingWork work = new FailingWork(lab, process.clock(), event, List.of(failure));
        service.startWith(process, work);
        return work;
    }

    /** The instance may then do anything but let go of the event. */
    private void interruptThePauseAfterAFailure(String event) throws Exception {
        Life process = new Life(lab);
        FailingWork work = new FailingWork(lab, process.clock(), event, List.of(Failure.ILLEGAL_STATE));
        Instance failing = service.startWith(process, given -> {
            if (given.equals(event) && work.attempts() == 0) {
                lab.journal().note(event, "the next pause is interrupted");
                process.clock().interruptTheNextSleep();
            }
            work.accept(given);
        });
        Wait.upTo(Instance.LIMIT, () -> work.attempts() > 0 || isGone(event));
        Wait.upTo(Duration.ofSeconds(1), () -> !failing.holds(event) || work.attempts() > 1);
        failing.channel.getConnection().abort();
    }

    /** The latest instance must stop, or try again after pauses. This ends it either way. */
    private void watch(FailingWork work, String event, BooleanSupplier isEnough) {
        Instance failing = service.latest();
        Wait.upTo(Instance.LIMIT, () -> work.attempts() > 0 || isGone(event));
        Wait.upTo(WATCH_LIMIT, () -> !failing.isRunning() || isGone(event) || isEnough.getAsBoolean());

        work.expectPauses();
        assertThat(failing.holds(event) && work.isNoLongerTried())
                .withFailMessage(
                        "The handler threw, and its instance kept %s: it did not stop, and did not try again within 2 seconds.%n"
                                + "Such events use up the prefetch, and then the instance looks alive but gets nothing.%n%s",
                        event, LET_IT_THROUGH)
                .isFalse();
        assertThat(failing.events(REJECT.of(event)).size() > 3
                        && failing.isRunning()
                        && QueueRules.limitsDeliveries(lab, failing))
                .withFailMessage(
                        "The service hands %s back again and again, and a quorum queue gives up on it after 20 times.%n%s",
                        event, LET_IT_THROUGH)
                .isFalse();
        failing.channel.getConnection().abort();
    }

    private void expectTheNextInstanceToGet(String event, String otherwise) throws Exception {
        Instance next = service.start();
        service.catchUp(checkout);
        // A quorum queue takes its messages back a moment after a connection has ended.
        Wait.upTo(
                Instance.LIMIT,
                () -> service.hasHandledAll(checkout)
                        || (isGone(event) && !next.inbox.events().contains(event)));
        assertThat(service.catchUp(checkout).lost())
                .withFailMessage("%s %s", event, otherwise)
                .isEmpty();
    }

    /** Whether the service has acked or dropped it, and has not published a copy. */
    private boolean isGone(String event) {
        String queue = service.latest().queue();
        Predicate<Event> removes = ACK.or(REJECT.and(reject -> !reject.isRequeue()));
        Journal journal = lab.journal();
        return journal.events(removes.and(each -> !each.isSwallowed()
                                && each.isAbout(event)
                                && each.queue().equals(queue)))
                        .size()
                >= journal.events(PUBLISH.of(event)).size();
    }
}
