package workshop.simple;

import static org.assertj.core.api.Assertions.assertThat;
import static workshop.lab.Require.refuse;
import static workshop.lab.journal.Kind.ACK;
import static workshop.lab.journal.Kind.CANCEL;
import static workshop.lab.journal.Kind.CLOSE;
import static workshop.lab.journal.Kind.CLOSE_CHANNEL;
import static workshop.lab.journal.Kind.CONSUME;
import static workshop.lab.journal.Kind.DECLARE_QUEUE;
import static workshop.lab.journal.Kind.GET;
import static workshop.lab.journal.Kind.REJECT;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ConnectionFactory;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import workshop.lab.Call;
import workshop.lab.ExerciseCheck;
import workshop.lab.Ledger;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.lab.answer.Clock;
import workshop.lab.answer.Failure;
import workshop.lab.answer.Lasting;
import workshop.lab.answer.LongText;
import workshop.lab.answer.Prefetch;
import workshop.lab.answer.Program;
import workshop.lab.answer.SlowWork;
import workshop.lab.journal.Event;
import workshop.simple.exercise.Inbox;

@ExerciseCheck
class InboxCheck {
    private static final Duration LIMIT = Duration.ofSeconds(10);

    /** An answer that sleeps for less ends before closing time. One that sleeps for more ends by the clock. */
    private static final Duration SHORT_SLEEP = Duration.ofSeconds(4);

    /** Orders that a careless answer would change or skip. Two customers order the same. */
    private static final List<String> AWKWARD = List.of(" Two teas\n", " Two teas\n", "", "coffee");

    private static final int TOO_OFTEN = 5;
    private static final int HOT_LOOP = 20;

    interface Answer {
        void run(ConnectionFactory factory, Consumer.Handler handler, CountDownLatch closingTime) throws Exception;
    }

    private final Clock clock = new Clock();
    private Sandbox lab;

    private Answer program;

    Class<?> answer() {
        return Inbox.class;
    }

    /** One test, since each new sandbox would make the verdict slower. */
    @Test
    void handlesOrdersUntilClosingTimeAndThenCloses(Sandbox sandbox) throws Exception {
        lab = sandbox;
        program = new Program(answer(), clock).behind(Answer.class);
        Hello.declare(lab.queues().channel());

        anOrdinaryDay();
        for (Failure failure : Failure.values()) {
            aDayOnWhichTheHandlerThrows(failure);
        }
        lab.queues().channel().queuePurge(Hello.QUEUE);
        aDayThatIsInterrupted();
        SlowWork.requireNoAck(lab, clock, work -> {
            open(new ClosingTime(clock), order -> {
                if (order.equals(SlowWork.MESSAGE)) {
                    work.run();
                }
            });
            lab.queues().publish("", Hello.QUEUE, List.of(SlowWork.MESSAGE));
        });
    }

    private void anOrdinaryDay() throws Exception {
        Ledger ledger = new Ledger("orders");
        ClosingTime closingTime = new ClosingTime(clock);
        AtomicBoolean ackedEarly = new AtomicBoolean();
        List<String> awkward = new CopyOnWriteArrayList<>();
        place(ledger, List.of("order 1")); // it has waited overnight
        Call<?> inbox = open(closingTime, order -> {
            if (!order.startsWith("order ")) {
                awkward.add(LongText.brief(order));
                return;
            }
            if (order.equals("order 1")) {
                ackedEarly.set(EarlyAck.comesFor(lab, order));
            }
            lab.journal().note(order, "the handler finishes " + order);
            ledger.applied(order);
        });

        Wait.upTo(LIMIT, () -> inbox.isDone() || closingTime.isWatched() || count(CONSUME.or(GET)) > 0);
        Wait.upTo(SHORT_SLEEP, () -> inbox.isDone() || closingTime.isWatched() || count(CONSUME) >= TOO_OFTEN);
        place(ledger, List.of("order 2", "order 3", "order 4: crème brûlée", "order 5"));
        Wait.upTo(
                LIMIT, () -> inbox.isDone() || ledger.distinctCount() >= 5 || count(CONSUME) >= TOO_OFTEN || hasLeft());

        inbox.passOnFailure();
        refuse(
                inbox.isDone(),
                "run returned before closing time, having handled " + ledger.distinctCount() + " of 5 orders.\n"
                        + whyEarly(closingTime, ledger));
        refuse(count(CONSUME) >= TOO_OFTEN, "The inbox signs up for messages again and again. Once is enough.");
        refuse(
                !ledger.lost().isEmpty() && hasLeft(),
                "run waits, but its consumer has gone. Wait inside the try block.");
        refuse(
                !ledger.lost().isEmpty(),
                ledger.report()
                        + "\nThe inbox is running, but the handler does not get these orders as they were sent, in UTF-8.");
        refuse(
                !ledger.isExact(),
                ledger.report() + "\nGive each order to the handler once, as it is, and read it as UTF-8.");
        refuse(ackedEarly.get(), "order 1 was acknowledged before the handler had finished, so a crash would lose it.");
        refuse(
                closingTime.isPolledWithNoPause(),
                "run looks at closingTime with no pause, which keeps a processor busy.");

        refuse(
                count(CONSUME) > 0 && Prefetch.of(lab.journal().events()) == 0,
                "The inbox sets no prefetch before it consumes, so a whole backlog would be sent into its memory.");
        refuse(
                count(DECLARE_QUEUE) == 0,
                "The inbox does not declare its queue, so it fails if it starts before the producer.");
        expectAwkwardOrdersToReach(awkward);

        close(inbox, closingTime);
        inbox.passOnFailure();
        refuse(!closingTime.wasSeen(), "run ended by the clock. It must wait until closingTime reaches zero.");
        refuse(
                lab.queues().drainTexts(Hello.QUEUE).contains("order 1"),
                "order 1 was handled, and is back in the queue: it was never acknowledged.");
    }

    private void expectAwkwardOrdersToReach(List<String> handled) throws Exception {
        lab.queues().publish("", Hello.QUEUE, AWKWARD);
        Wait.upTo(LIMIT, () -> handled.contains("coffee"));
        Wait.upTo(Duration.ofSeconds(1), () -> handled.size() >= AWKWARD.size()); // there may be several consumers
        assertThat(handled)
                .withFailMessage(
                        "The queue had %s, and the handler got %s.%n"
                                + "Give it each order as it is, also an empty one, and one that equals an earlier one.",
                        AWKWARD.toString().replace("\n", "\\n"),
                        handled.toString().replace("\n", "\\n"))
                .containsExactlyInAnyOrderElementsOf(AWKWARD);
        LongText.send(lab, "", Hello.QUEUE);
        Wait.upTo(
                LIMIT,
                () -> handled.size() > AWKWARD.size()
                        || !lab.journal()
                                .events(ACK.or(REJECT).and(event -> event.isAbout(LongText.NAME)))
                                .isEmpty());
        refuse(!handled.contains(LongText.NAME), "An order was a text of 1 MB, and the handler did not get it whole.");
        refuse(
                !Wait.upTo(LIMIT, () -> lab.journal().unacked() == 0),
                "The last order was handled, and not acknowledged. Acknowledge each one when it is done.");
    }

    private void aDayOnWhichTheHandlerThrows(Failure failure) throws Exception {
        lab.journal().forgetEvents();
        lab.queues().channel().queuePurge(Hello.QUEUE);
        ClosingTime closingTime = new ClosingTime(clock);
        AtomicInteger attempts = new AtomicInteger();
        lab.queues().publish("", Hello.QUEUE, List.of("order 6"));
        Channel earlier = lab.queues().channel(); // an earlier consumer took it, and did not finish it
        earlier.basicReject(
                earlier.basicGet(Hello.QUEUE, /* autoAck= */ false)
                        .getEnvelope()
                        .getDeliveryTag(),
                /* requeue= */ true);
        Call<?> inbox = open(closingTime, order -> {
            lab.journal().note(order, "the handler throws " + failure + " at " + order);
            attempts.incrementAndGet();
            failure.raise();
        });

        Wait.upTo(LIMIT, () -> inbox.isDone() || attempts.get() > 0 || count(ACK) > 0);
        refuse(
                attempts.get() == 0 && count(ACK) > 0,
                "order 6 came a second time, and was acknowledged without the handler. It may be unfinished: do not skip it.");
        refuse(attempts.get() == 0, "On a second day, the inbox did not get order 6. Keep nothing in a static field.");
        Wait.upTo(Duration.ofSeconds(1), () -> hasLeft() || count(ACK) > 0 || attempts.get() >= HOT_LOOP);
        refuse(attempts.get() >= HOT_LOOP, "The handler threw, and order 6 was tried again and again, with no pause.");
        refuse(
                !Wait.upTo(SHORT_SLEEP, () -> hasLeft() || count(ACK.or(REJECT)) > 0 || attempts.get() > 1),
                "The handler threw, and the inbox keeps order 6 unacked. It looks alive, and gets no other order.\n"
                        + "Do not catch the exception.");
        close(inbox, closingTime);

        refuse(
                lab.queues().ready(Hello.QUEUE) == 0 && count(ACK.or(REJECT.and(event -> !event.isRequeue()))) > 0,
                "The handler threw at order 6, and that order is gone from the queue. Do not catch the exception.");
    }

    /** The inbox may end, or go on waiting. */
    private void aDayThatIsInterrupted() {
        lab.journal().forgetEvents();
        ClosingTime closingTime = new ClosingTime(clock);
        Call<?> inbox = open(closingTime, order -> {});
        Wait.upTo(LIMIT, () -> inbox.isDone() || closingTime.isWatched());
        lab.journal().fault("the inbox's thread is interrupted");
        inbox.thread().interrupt();
        Wait.upTo(Duration.ofSeconds(2), () -> inbox.isDone() || closingTime.isAwaitedInVain());
        refuse(
                closingTime.isAwaitedInVain(),
                "After an interrupt each wait throws at once, and run keeps a processor busy. Let the exception out.");
        close(inbox, closingTime);
    }

    private Call<?> open(ClosingTime closingTime, Consumer.Handler handler) {
        lab.closeLater(closingTime::countDown);
        return Call.of(lab, () -> program.run(lab.factory(), handler, closingTime))
                .start();
    }

    private void close(Call<?> inbox, ClosingTime closingTime) {
        closingTime.countDown();
        refuse(
                !Wait.upTo(LIMIT, inbox::isDone),
                "Closing time came, and " + LIMIT.toSeconds() + " seconds later run had not returned.\n"
                        + "Wait for closingTime, not for the clock.");
        refuse(lab.journal().openConnections() > 0, "run has ended, but its connection is still open. Close it.");
        Lasting.requireNothingRemoved(lab.journal().events());
    }

    private static String whyEarly(ClosingTime closingTime, Ledger ledger) {
        if (closingTime.hasTimedOut()) {
            return "The shop stayed open for longer than your timeout. Wait for closingTime without one.";
        }
        return ledger.distinctCount() > 0
                ? "A shop can stay open for longer than any sleep. Wait for closingTime, inside the try block."
                : "consume only signs up for messages, and leaving the try block closes the connection.";
    }

    private void place(Ledger ledger, List<String> orders) throws Exception {
        ledger.confirmed(orders);
        lab.queues().publish("", Hello.QUEUE, orders);
    }

    /** Whether the answer has signed up for messages, and has then ended that. */
    private boolean hasLeft() {
        List<Event> events =
                lab.journal().events(CONSUME.or(CANCEL).or(CLOSE_CHANNEL).or(CLOSE));
        return events.stream().dropWhile(CONSUME.negate()).anyMatch(CONSUME.negate());
    }

    private int count(Predicate<Event> wanted) {
        return lab.journal().events(wanted).size();
    }
}
