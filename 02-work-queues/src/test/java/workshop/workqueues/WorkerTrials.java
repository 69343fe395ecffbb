package workshop.workqueues;

import static org.assertj.core.api.Assertions.assertThat;
import static workshop.lab.Require.refuse;
import static workshop.lab.Require.require;
import static workshop.lab.journal.Kind.ACK;
import static workshop.lab.journal.Kind.REJECT;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import workshop.lab.Ledger;
import workshop.lab.Life;
import workshop.lab.Sandbox;
import workshop.lab.answer.DeliveryLimits;
import workshop.lab.answer.Failure;
import workshop.lab.answer.LongText;
import workshop.lab.answer.SlowWork;

/** What this lesson's workers must get through: crashes, equal orders and failures. */
final class WorkerTrials {
    final Orders orders;

    private final Sandbox lab;
    private final RunningWorker.Start start;

    WorkerTrials(Sandbox lab, RunningWorker.Start start) {
        this.lab = lab;
        this.start = start;
        orders = new Orders(lab);
    }

    /** As a new process, which remembers nothing. */
    RunningWorker start() throws Exception {
        return start(new Life(lab));
    }

    RunningWorker start(Life life) throws Exception {
        return new RunningWorker(lab, orders, life, start);
    }

    /** A worker crashes in the middle of "task 3", and so does the next. The task then waits for a third. */
    void twoCrashesDuringOneTask() throws Exception {
        CompletableFuture<Boolean> mayFinish = orders.holdUp("task 3");
        CompletableFuture<Boolean> isHandedOver = new CompletableFuture<>();
        orders.onEachTry("task 3", () -> {
            isHandedOver.complete(!SlowWork.isInTheCallback());
            mayFinish.join();
        });
        for (int crashes = 0; crashes < 2; crashes++) {
            int tries = orders.triesOf("task 3");
            RunningWorker worker = start();
            if (crashes == 0) {
                orders.send("task 1", "task 2", "task 3", "task 4"); // an ack of the last must not cover task 3
            }
            worker.await(() -> orders.triesOf("task 3") > tries || orders.allHaveEnded());
            worker.allow(Duration.ofSeconds(1), () -> orders.triesOf("task 3") > tries && isHandedOver.isDone());
            if (isHandedOver.getNow(false)) { // then the callback is free to ack meanwhile, perhaps after a timeout
                worker.allow(Duration.ofSeconds(2), orders::allHaveEnded);
            }
            worker.crash("during task 3");
            assertThat(orders.triesOf("task 3"))
                    .withFailMessage("\"task 3\" came back after a crash, and was rejected without a try.\n"
                            + "Redelivered does not mean that the task is bad. Do its work.")
                    .isGreaterThan(tries);
            assertThat(lab.journal().count(ACK))
                    .withFailMessage("The worker crashed, and \"task 2\" or the one before came back, though it was "
                            + "done.\nAcknowledge each task as soon as it is done.")
                    .isGreaterThanOrEqualTo(2);
        }
        assertThat(orders.markedRedelivered)
                .withFailMessage(
                        "\"task 3\" came back after a crash, and the work was not told that it is redelivered.\n"
                                + "Read the task with Task.from, which keeps that flag.")
                .contains("task 3");
        mayFinish.complete(true);
    }

    /** Three are equal, one is empty, one is long, and one has spaces around it. Finishes what is waiting too. */
    void ordersAreDoneAsTheyWereSent(RunningWorker worker) throws Exception {
        String order = "1 × crème brûlée";
        orders.send("", " Gift wrap,\r\nplease\n", LongText.NAME, order, order);
        worker.finishAll();
        orders.sent.forEach(
                task -> orders.expectDone(task, "Do each task, also one that has come back after a crash."));
        assertThat(orders.timesDone(order))
                .withFailMessage(
                        "Two customers each ordered \"%s\". Times done: %d.%nDo the work once for each delivery.",
                        order, orders.timesDone(order))
                .isEqualTo(2);
        worker.expectItsSubscription();

        orders.sendAsRedelivered(order);
        worker.finishAll();
        assertThat(orders.timesDone(order))
                .withFailMessage(
                        "Three customers each ordered \"%s\", and the last order was redelivered. Times done: %d.%n"
                                + "An equal text does not make it a repeat. Do the work once for each delivery.",
                        order, orders.timesDone(order))
                .isEqualTo(3);
    }

    void aFailedTaskIsTriedAgainButNotForEver(RunningWorker worker) throws Exception {
        List<String> jamOnce = List.of("task 7", "task 8", "task 9", "task 15", "task 16");
        orders.failOnce("task 7", new IllegalStateException("the label printer is jammed"));
        orders.failOnce("task 8", new UncheckedIOException(new IOException("the label printer is off")));
        orders.failOnce("task 9", new RuntimeException(new IllegalArgumentException("no such ink, for now")));
        orders.failOnce("task 15", new UnsupportedOperationException("this printer has no colour"));
        orders.failOnce("task 16", new IndexOutOfBoundsException("no tray is free"));
        orders.failAlways("task 10", new IllegalStateException("the label never fits"));

        orders.send("task 7", "task 10", "task 8", "task 9", "task 15", "task 16");
        worker.finishAll();

        DeliveryLimits.requireItsTriesCount(lab.journal(), "task 10");
        jamOnce.forEach(task ->
                orders.expectDone(task, "It threw once, and was rejected without requeue, so it had no second try."));

        assertThat(jamOnce)
                .withFailMessage(
                        "A task threw once, and was then done more than once. Stop at the first try that works.")
                .allMatch(task -> orders.timesDone(task) == 1);
        orders.failAlways("task 6", new IllegalArgumentException("nowhere to ship to"));
        orders.failOnce("task 7", new NullPointerException());
        orders.onEachTry("task 17", Failure.IO::raise);
        orders.send("task 6", Orders.NOT_UTF_8, "task 7", "task 17", "task 11");
        worker.finishAll();
        assertThat(orders.timesDone("task 7"))
                .withFailMessage(
                        "A new order had the same text as \"task 7\". It threw a NullPointerException once, and had no second try.\n"
                                + "Neither that text nor that exception is a reason to give up. Let the queue count the tries.")
                .isEqualTo(2);
        for (String parked : List.of("task 6", Orders.NOT_UTF_8, "task 17")) {
            DeliveryLimits.requireItsTriesCount(lab.journal(), parked);
        }
        orders.expectDone("task 11", "The tasks before it failed, but there is nothing wrong with this one.");
    }

    /** More than a hundred failures in a row must neither stop the worker, nor make it ever slower. */
    void aLongRunOfFailuresChangesNothing(RunningWorker worker) throws Exception {
        worker.clock().skipPausesExactly(() -> true);
        for (int before = orders.tried.size(); orders.tried.size() - before < 110; ) {
            List<String> run = Ledger.ids("bad task " + orders.sent.size() + ".", 7);
            run.forEach(task -> orders.onEachTry(task, Failure.ILLEGAL_STATE::raise));
            orders.send(run.toArray(String[]::new));
            worker.finishAll();
            run.forEach(
                    task -> require(orders.triesOf(task) > 0, "After many failures, \"%s\" got no try at all.", task));
        }
        orders.failOnce("task 31", Failure.ILLEGAL_STATE::raise);
        orders.send("task 31");
        worker.finishAll();
        orders.expectDone(
                "task 31", "It threw once, and had no second try. Earlier tasks' failures must not count for it.");
        worker.clock().stopHurrying();
        Duration pause = worker.clock().longestPause();
        refuse(
                pause.compareTo(RunningWorker.TO_SETTLE) > 0,
                "After many failures the worker paused for %d seconds. The reject must come within 10, so limit the pause.",
                pause.toSeconds());
    }

    /** The worker may reject the task, or stop. It must not ack it, or keep it in silence. Returns one that is running. */
    RunningWorker noFailureIsTakenForSuccess(RunningWorker worker, List<Failure> failures) throws Exception {
        return noFailureIsTakenForSuccess(worker, failures, failure -> false, /* behindASlowTask= */ false);
    }

    /** A worker that runs on its caller's threads may also let an error out to that caller. */
    RunningWorker noFailureIsTakenForSuccess(
            RunningWorker first, List<Failure> failures, Predicate<Failure> callerHasIt, boolean behindASlowTask)
            throws Exception {
        RunningWorker worker = first;
        for (Failure failure : failures) {
            String task = "task with " + failure;
            orders.failOnce(task, failure::raise);
            Callable<Boolean> isOver = () -> callerHasIt.test(failure) || isSettled(task);
            if (behindASlowTask) { // what settles the failed task must not cover that one
                String slow = "the task before the " + failure;
                CompletableFuture<Boolean> mayFinish = orders.holdUp(slow);
                orders.send(slow);
                worker.allow(Duration.ofSeconds(10), () -> orders.triesOf(slow) > 0);
                orders.send(task);
                worker.allow(Duration.ofSeconds(3), isOver);
                WorkerRules.check(lab.journal().events(), orders);
                mayFinish.complete(true);
            } else {
                orders.send(task);
            }
            if (!worker.awaitUnlessItStops(isOver)) {
                worker.crash("after it has stopped");
                worker = start();
            }
        }
        return worker;
    }

    /** For a worker that pauses after a failure. It may then do anything but ack the task. */
    void anInterruptIsNotTakenForSuccess(RunningWorker worker) throws Exception {
        orders.failOnce("task 30", () -> {
            lab.journal().note("task 30", "the worker's next pause is interrupted");
            worker.clock().interruptTheNextSleep();
            Failure.ILLEGAL_STATE.raise();
        });
        orders.send("task 30");
        worker.allow(Duration.ofSeconds(2), () -> isSettled("task 30"));
        worker.clock().stopHurrying();
    }

    /** This comes last: the work stays held up. */
    void aSlowTaskIsNotTakenForDone(RunningWorker earlier) throws Exception {
        earlier.crash("later");
        lab.queues().channel().queuePurge(Tasks.QUEUE);
        Life life = new Life(lab);
        SlowWork.requireNoAck(lab, life.clock(), work -> {
            orders.onEachTry(SlowWork.MESSAGE, work);
            start(life);
            orders.send(SlowWork.MESSAGE);
        });
    }

    private boolean isSettled(String task) {
        return !lab.journal().events(ACK.of(task).or(REJECT.of(task))).isEmpty();
    }
}
