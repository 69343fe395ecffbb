package workshop.simple;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static workshop.lab.journal.Kind.ACK;
import static workshop.lab.journal.Kind.CANCEL;
import static workshop.lab.journal.Kind.DELIVER;
import static workshop.lab.journal.Kind.REJECT;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import workshop.lab.Ledger;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.lab.answer.Failure;
import workshop.lab.answer.Lasting;
import workshop.lab.journal.Event;

/** Twenty parcels wait, and the work on one of them is slow and then throws. It throws something else in each later consumer, until the last. */
final class FailingWork {
    private static final int HOT_LOOP = 40;
    private static final Duration QUIET = Duration.ofMillis(500);
    private static final List<String> PARCELS = Ledger.ids("parcel ", 20);
    private static final int FINISHED = 3;
    private static final String BAD = PARCELS.get(FINISHED);

    private final Sandbox lab;
    private final Receiver.Answer answer;
    private final String queue;
    private final List<String> seen = new CopyOnWriteArrayList<>();
    private final CompletableFuture<Boolean> ackedEarly = new CompletableFuture<>();
    private final CompletableFuture<Boolean> mayThrow = new CompletableFuture<>();

    private volatile int attemptsAtOnStop;

    FailingWork(Sandbox lab, Receiver.Answer answer, String queue) {
        this.lab = lab;
        this.answer = answer;
        this.queue = queue;
        lab.closeLater(() -> mayThrow.complete(true));
    }

    void play() throws Exception {
        Wait.until("the earlier consumers are gone", () -> lab.queues().consumers(queue) == 0);
        lab.journal().forgetEvents();
        lab.queues().publish("", queue, PARCELS);
        Receiver receiver = new Receiver(lab);
        receiver.atOnStop(() -> attemptsAtOnStop = attempts());
        receiver.start(answer, queue, this::work);

        receiver.await(() -> seen.contains(BAD));
        expectItToWaitForTheWork(receiver);
        mayThrow.complete(true);
        expectItToStop(receiver);
        end(receiver);

        for (Failure failure : Failure.values()) {
            expectItToSurviveAnotherFailure(failure);
        }
        expectTheNextToGetTheRest();
        Lasting.requireNothingRemoved(lab.journal().events());
    }

    private void work(byte[] body) {
        String parcel = new String(body, UTF_8);
        seen.add(parcel);
        if (parcel.equals(BAD)) {
            if (!ackedEarly.isDone()) {
                ackedEarly.complete(EarlyAck.comesFor(lab, BAD));
            }
            mayThrow.join();
            lab.journal().note(BAD, "work throws at " + BAD);
            throw new IllegalStateException("The check makes this work fail");
        }
    }

    private void expectItToWaitForTheWork(Receiver receiver) throws Exception {
        assertThat(seen.contains(BAD) && ackedEarly.join())
                .withFailMessage(
                        "%s left the queue while work was still busy with it, so a crash would lose it.%n"
                                + "Turn autoAck off, and acknowledge a message only after work has returned.",
                        BAD)
                .isFalse();
        assertThat(seen)
                .withFailMessage(
                        "work should be busy with %s, after the three before it. It has been given %s.%n"
                                + "Give it one body at a time, in order, and acknowledge each: that makes room for the next.",
                        BAD, seen)
                .isEqualTo(PARCELS.subList(0, FINISHED + 1));
        // Asked on the consumer's own channel, so that the queue has had its acks.
        long held = PARCELS.size() - FINISHED - receiver.channel().messageCount(queue);
        assertThat(held)
                .withFailMessage(
                        "The consumer held %d messages at once, and 10 is the most. Set a prefetch before you consume.",
                        held)
                .isLessThanOrEqualTo(10);
    }

    private void expectItToStop(Receiver receiver) throws Exception {
        receiver.await(() -> isDropped() || hasHadTooMany());
        expectNotDropped();
        boolean goesOn = hasHadTooMany();
        if (!goesOn) {
            receiver.expectOnStopByNow("work threw at " + BAD);
            goesOn = hasHadTooMany() || takesMoreOnceItHasRoom(receiver);
            expectNotDropped();
        }
        assertThat(goesOn)
                .withFailMessage(
                        "work threw at %s, and the consumer went on giving it messages from the queue.%n"
                                + "Then later messages overtake the failed one, or that one comes back without end.%n"
                                + "Stop the consumer: close the channel, or do not catch the exception, and the client closes it.",
                        BAD)
                .isFalse();
        assertThat(lab.journal().events(REJECT).size())
                .withFailMessage(
                        "After work threw at %s, the consumer takes messages and hands them back without end.%n"
                                + "That keeps the broker busy. Close the channel, or cancel the consumer.",
                        BAD)
                .isLessThan(HOT_LOOP);
    }

    /** A consumer whose prefetch is used up looks like one that has stopped. */
    private boolean takesMoreOnceItHasRoom(Receiver receiver) throws Exception {
        receiver.awaitCallbacks();
        Callable<Boolean> hasLeft = () -> !receiver.channel().isOpen() || happened(CANCEL);
        if (hasLeft.call() || isDropped() || hasHadTooMany()) {
            return hasHadTooMany();
        }
        Callable<Boolean> triesAgain = () -> attempts() > attemptsAtOnStop;
        if (happened(REJECT.of(BAD))) { // it has made room by itself
            Wait.upTo(
                    QUIET.multipliedBy(10),
                    () -> lab.journal().events(DELIVER.of(BAD)).size() > 1 || hasLeft.call());
            receiver.awaitCallbacks();
        } else {
            receiver.handBackAll(hasLeft);
        }
        Wait.upTo(QUIET, () -> triesAgain.call() || hasLeft.call()); // work may run on another thread
        if (!triesAgain.call()) {
            return false;
        }
        Wait.upTo(QUIET.multipliedBy(3), () -> hasHadTooMany() || hasLeft.call()); // it may be about to leave
        return !receiver.hasClosedItsChannel() && !happened(CANCEL);
    }

    /** The message is now marked as redelivered, and what is thrown may be of another class. Neither is a reason to drop it. */
    private void expectItToSurviveAnotherFailure(Failure failure) throws Exception {
        int attemptsBefore = attempts();
        Receiver second = new Receiver(lab);
        second.start(answer, queue, body -> {
            String parcel = new String(body, UTF_8);
            seen.add(parcel);
            if (parcel.equals(BAD)) {
                lab.journal().note(BAD, "work throws " + failure + " at " + BAD);
                failure.raise();
            }
        });
        second.await(this::isDropped);
        second.awaitCallbacks();
        if (attempts() > attemptsBefore) {
            expectNotDropped();
            second.expectOnStopByNow("work threw at " + BAD + " in a later consumer");
        }
        end(second);
    }

    private void end(Receiver receiver) {
        receiver.channel().getConnection().abort();
        Wait.until("the consumer is gone", () -> lab.queues().consumers(queue) == 0);
    }

    private int attempts() {
        return Collections.frequency(seen, BAD);
    }

    private void expectTheNextToGetTheRest() throws Exception {
        List<String> later = new CopyOnWriteArrayList<>();
        Receiver next = new Receiver(lab);
        next.start(answer, queue, body -> later.add(new String(body, UTF_8)));
        lab.queues().publish("", queue, List.of("the last parcel"));
        next.await(() -> later.contains("the last parcel"));

        for (String parcel : PARCELS) {
            assertThat(later.contains(parcel) || (seen.contains(parcel) && !parcel.equals(BAD)))
                    .withFailMessage(
                            "work never finished %s, and the next consumer did not give it to work either.%n"
                                    + "Leave unfinished messages in the queue, and do not skip one that comes again.",
                            parcel)
                    .isTrue();
        }
        assertThat(later)
                .withFailMessage("Messages that work had finished came again: they were never acknowledged.")
                .doesNotContainAnyElementsOf(PARCELS.subList(0, FINISHED));
    }

    private void expectNotDropped() {
        assertThat(isDropped())
                .withFailMessage(
                        "work threw at %s, and that message left the queue all the same.%n"
                                + "Do not acknowledge a message whose work has failed, and do not reject it without requeue.",
                        BAD)
                .isFalse();
    }

    private boolean isDropped() {
        return happened(ACK.of(BAD).or(REJECT.of(BAD).and(reject -> !reject.isRequeue())));
    }

    /** A consumer that has stopped may still pass on the 10 that it holds. That is too few to reach 20 calls. */
    private boolean hasHadTooMany() {
        return seen.size() >= PARCELS.size();
    }

    private boolean happened(Predicate<Event> what) {
        return !lab.journal().events(what).isEmpty();
    }
}
