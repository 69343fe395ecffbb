package workshop.workqueues;

import static org.assertj.core.api.Assertions.assertThat;
import static workshop.lab.journal.Kind.ACK;
import static workshop.lab.journal.Kind.DELIVER;
import static workshop.lab.journal.Kind.REJECT;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ShutdownSignalException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import workshop.common.Subscription;
import workshop.lab.Life;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.lab.answer.Clock;
import workshop.lab.journal.Event;

/** One run of an answer that consumes tasks, from its start to its crash. Each wait ends with the {@link WorkerRules}. */
final class RunningWorker {
    private static final Duration TO_ACK = Duration.ofSeconds(3);
    static final Duration TO_SETTLE = Duration.ofSeconds(10);

    /** Loads the answer into this life, and has it consume. */
    interface Start {
        Subscription consume(Life life, Channel channel, Consumer<Task> work) throws IOException;
    }

    /** How many unacknowledged tasks it has asked the broker for, over all its consumers. */
    final int prefetch;

    private final Sandbox lab;
    private final Orders orders;
    private final Life life;
    private final Channel channel;
    private final Subscription subscription;

    RunningWorker(Sandbox lab, Orders orders, Life life, Start start) throws Exception {
        this.lab = lab;
        this.orders = orders;
        this.life = life;
        Channel given = life.channel();
        try {
            subscription = start.consume(life, given, task -> orders.work(life, task));
        } catch (UnsupportedOperationException e) {
            throw new AssertionError(e.getMessage() + ".", e);
        } catch (IOException e) {
            assertThat(String.valueOf(given.getCloseReason()))
                    .withFailMessage("The worker started first and found no queue. Each side must declare it.")
                    .doesNotContain("NOT_FOUND");
            throw e;
        }
        channel = subscription == null ? given : subscription.getChannel(); // it may have opened one of its own
        prefetch = WorkerRules.prefetchOfTheNewest(lab.journal().events());
    }

    /** Waits until each task is acknowledged or among the failed ones. */
    void finishAll() throws Exception {
        await(orders::allHaveEnded);
    }

    /** The worker must get there, and must still be running. */
    void await(Callable<Boolean> condition) throws Exception {
        assertThat(awaitUnlessItStops(condition))
                .withFailMessage(this::whyStopped)
                .isTrue();
    }

    /** False if the worker closed its channel instead, as it does when its callback throws. */
    boolean awaitUnlessItStops(Callable<Boolean> condition) throws Exception {
        Callable<Boolean> decided = () -> !channel.isOpen()
                || !lab.journal().events(WorkerRules::isForbidden).isEmpty()
                || condition.call();
        while (!decided.call()) {
            int before = progress();
            Callable<Boolean> movedOn = () -> decided.call() || progress() > before;
            if (!life.await(TO_ACK, movedOn)) {
                expectNoAckIsDue();
                if (!life.await(TO_SETTLE.minus(TO_ACK), movedOn)) {
                    checkTheRules();
                    throw new AssertionError(whyStalled());
                }
            }
        }
        return isStillRunning();
    }

    /** Gives the worker time for what it may do, and need not. It must break no rule meanwhile. */
    void allow(Duration time, Callable<Boolean> condition) {
        life.await(time, () -> !channel.isOpen() || condition.call());
        boolean unused = isStillRunning();
    }

    /** Returns once the queue has taken back what the worker held. */
    void crash(String moment) {
        life.crash(moment);
        Wait.until("the worker is gone", () -> lab.queues().consumers(Tasks.QUEUE) == 0);
        checkTheRules();
    }

    Clock clock() {
        return life.clock();
    }

    void expectItsSubscription() {
        assertThat(subscription != null && subscription.getConsumerTag() != null)
                .withFailMessage("Return the Subscription that you gave to basicConsume: the caller stops it by that.")
                .isTrue();
    }

    /** Too early an ack is left to {@link #crash} while the work goes on, so that the verdict shows the loss. */
    private boolean isStillRunning() {
        WorkerRules.expectNothingForbidden(lab.journal().events());
        if (!orders.isHeldUp() || !channel.isOpen()) {
            checkTheRules();
        }
        return channel.isOpen();
    }

    private void checkTheRules() {
        WorkerRules.check(lab.journal().events(), orders);
    }

    private int progress() {
        return lab.journal().count(DELIVER)
                + lab.journal().count(ACK)
                + lab.journal().count(REJECT)
                + orders.done.size();
    }

    private void expectNoAckIsDue() {
        List<Event> held = held();
        if (!held.isEmpty() && held.stream().allMatch(this::isDone)) {
            checkTheRules();
            throw new AssertionError(
                    "\"" + held.get(0).message().name() + "\" was done, and had no ack " + TO_ACK.toSeconds()
                            + " seconds later.\nUntil its ack it uses up the prefetch, and a crash has it done again.");
        }
    }

    private String whyStalled() {
        String limit = TO_SETTLE.toSeconds() + " seconds";
        return held().stream()
                .filter(delivery -> !isDone(delivery))
                .map(delivery -> delivery.message().name())
                .findFirst()
                .map(task -> "\"" + task + "\" got no ack and no reject within " + limit + ", which is the limit. "
                        + "Tries so far: " + orders.triesOf(task) + ".\n"
                        + (orders.triesOf(task) > 1
                                ? "Try less often or pause less, and then reject it."
                                : "It uses up the prefetch. Give each task to the work, and reject one that throws,"
                                        + " even an Error."))
                .orElse("Tasks are waiting, and the worker has taken none for " + limit
                        + ". Keep its consumer running.");
    }

    private String whyStopped() {
        List<Event> events = lab.journal().events(DELIVER);
        String last = events.isEmpty()
                ? ""
                : " after \"" + events.get(events.size() - 1).message().name() + "\" came";
        ShutdownSignalException signal = channel.getCloseReason();
        if (signal != null && !signal.isInitiatedByApplication() && signal.getReason() != null) {
            String refusal = signal.getReason() instanceof AMQP.Connection.Close close
                    ? close.getReplyText()
                    : ((AMQP.Channel.Close) signal.getReason()).getReplyText();
            return "RabbitMQ closed the worker's channel" + last + ": " + refusal
                    + "\nAnswer each delivery with one basicAck or one basicReject.";
        }
        return "The worker's channel closed" + last + ", so it takes no more tasks.\n"
                + "Whatever leaves the delivery callback does that. Catch what the work and Task.from throw.";
    }

    private boolean isDone(Event delivery) {
        return lab.journal().events().stream()
                .anyMatch(event -> event.number() > delivery.number()
                        && Orders.says(event, delivery.message().name(), "is done"));
    }

    /** The deliveries that it has not settled. */
    private List<Event> held() {
        List<Event> events = lab.journal().events();
        return events.stream()
                .filter(DELIVER)
                .filter(delivery -> events.stream().noneMatch(later -> delivery.equals(later.answers())))
                .toList();
    }
}
