package workshop.workqueues;

import static org.assertj.core.api.Assertions.assertThat;
import static workshop.lab.journal.Kind.ACK;
import static workshop.lab.journal.Kind.REJECT;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import workshop.common.Subscription;
import workshop.lab.ExerciseCheck;
import workshop.lab.Ledger;
import workshop.lab.Sandbox;
import workshop.lab.answer.Failure;
import workshop.workqueues.exercise.PackingLine;

@ExerciseCheck
class PackingLineCheck {
    /** No ack is demanded in this time: a right answer may hold it back until the earlier tasks are done. */
    private static final Duration TO_GO_WRONG = Duration.ofSeconds(2);

    private static final String POOL_THREAD = "a thread of the given pool";
    private static final List<String> SLOW = List.of("task 1", "task 2", "task 3");

    /** The errors that have reached the pool, by the simple names of their classes. */
    private final Set<String> letOut = ConcurrentHashMap.newKeySet();

    interface Answer {
        Subscription consume(Channel channel, Executor pool, Consumer<Task> work) throws IOException;
    }

    Class<?> answer() {
        return PackingLine.class;
    }

    @Test
    @Timeout(value = 180, threadMode = Timeout.ThreadMode.SEPARATE_THREAD) // it may pause before each reject
    void eachThreadSettlesOnlyItsOwnTask(Sandbox lab) throws Exception {
        WorkerTrials trials = new WorkerTrials(
                lab, (life, channel, work) -> life.load(Answer.class, answer()).consume(channel, pool(lab), work));
        Orders orders = trials.orders;
        List<CompletableFuture<Boolean>> slow =
                SLOW.stream().map(orders::holdUp).toList();

        CompletableFuture<String> thread = new CompletableFuture<>();
        orders.onEachTry("task 4", () -> thread.complete(Thread.currentThread().getName()));
        RunningWorker line = trials.start();
        assertThat(line.prefetch)
                .withFailMessage("With a prefetch of %d the line cannot pack four at once.", line.prefetch)
                .isGreaterThanOrEqualTo(4);
        orders.send("task 1", "task 2", "task 3", "task 4");
        awaitTheSlowOnes(line, orders, 1);
        line.allow(TO_GO_WRONG, () -> lab.journal().count(ACK) > 0);
        line.crash("while three tasks are unfinished");
        assertThat(thread.join())
                .withFailMessage(
                        "The work did not run on the pool that the line was given.\n"
                                + "At a stop the caller waits for that pool, and then closes the channel under unfinished work.")
                .isEqualTo(POOL_THREAD);

        line = trials.start(); // the same three again, and this time their neighbour fails
        orders.failOnce("task 5", new IllegalStateException("the label printer is jammed"));
        awaitTheSlowOnes(line, orders, 2);
        orders.send("task 5");
        line.allow(
                TO_GO_WRONG, () -> lab.journal().count(ACK) > 1 || lab.journal().count(REJECT) > 1);
        line.crash("again");

        line = trials.start();
        awaitTheSlowOnes(line, orders, 3);
        orders.send(Ledger.ids("small order ", 30).toArray(String[]::new));
        line.allow(Duration.ofSeconds(1), () -> orders.done.contains("small order 30"));
        for (int task : List.of(1, 2, 0)) {
            slow.get(task).complete(true);
            line.allow(
                    Duration.ofMillis(200),
                    () -> !lab.journal().events(ACK.of(SLOW.get(task))).isEmpty());
        }
        line.finishAll();
        orders.expectDone("task 5", "It threw once, and was rejected without requeue, so it had no second try.");

        equalOrdersAreInHandTogether(lab, line, orders);
        trials.ordersAreDoneAsTheyWereSent(line);
        trials.aFailedTaskIsTriedAgainButNotForEver(line);

        line = trials.noFailureIsTakenForSuccess(
                line,
                List.of(Failure.values()),
                error -> letOut.contains(error.toString()),
                /* behindASlowTask= */ true);
        trials.anInterruptIsNotTakenForSuccess(line);
        trials.aSlowTaskIsNotTakenForDone(line);
    }

    private static void equalOrdersAreInHandTogether(Sandbox lab, RunningWorker line, Orders orders) throws Exception {
        String order = "2 × tea";
        CompletableFuture<Boolean> mayFinish = orders.holdUp(order);
        orders.send(order, order);
        line.allow(
                TO_GO_WRONG,
                () -> orders.triesOf(order) == 2
                        || !lab.journal().events(ACK.of(order)).isEmpty());
        mayFinish.complete(true);
        line.finishAll();
    }

    /** Waits until all three have begun for that time, and the quick one behind them is done. */
    private static void awaitTheSlowOnes(RunningWorker line, Orders orders, int time) throws Exception {
        Callable<Boolean> allAtWork =
                () -> SLOW.stream().allMatch(task -> orders.triesOf(task) >= time) && orders.done.contains("task 4");
        line.await(() -> orders.triesOf("task 1") >= time || orders.allHaveEnded());
        line.allow(Duration.ofSeconds(5), allAtWork);
        if (!allAtWork.call()) {
            line.crash("while it is stuck");
            throw new AssertionError(
                    time == 1
                            ? "The line did not work on four tasks at once. Give each to the pool, and do not wait for it."
                            : "Three tasks came back after a crash, and not all were begun again. Redelivered is not done.");
        }
    }

    private Executor pool(Sandbox lab) {
        ExecutorService pool = Executors.newFixedThreadPool(4, job -> {
            Thread thread = new Thread(job, POOL_THREAD);
            thread.setUncaughtExceptionHandler(
                    (ended, error) -> letOut.add(error.getClass().getSimpleName()));
            return thread;
        });
        lab.closeLater(pool::shutdownNow);
        return pool;
    }
}
