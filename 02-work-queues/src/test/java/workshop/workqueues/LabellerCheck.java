package workshop.workqueues;

import static org.assertj.core.api.Assertions.assertThat;
import static workshop.lab.journal.Kind.DELIVER;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import workshop.common.Subscription;
import workshop.lab.ExerciseCheck;
import workshop.lab.Sandbox;
import workshop.lab.answer.DeliveryLimits;
import workshop.lab.answer.Failure;
import workshop.workqueues.exercise.Labeller;

@ExerciseCheck
class LabellerCheck {
    /** For the first starts of the worker. */
    private final Iterator<Integer> prefetches = List.of(5, 1, 700).iterator();

    interface Answer {
        Subscription consume(Channel channel, int prefetch, Consumer<Task> work) throws IOException;
    }

    Class<?> answer() {
        return Labeller.class;
    }

    @Test
    @Timeout(value = 180, threadMode = Timeout.ThreadMode.SEPARATE_THREAD) // it may pause before each reject
    void settlesEachTaskAsItsWorkEnded(Sandbox lab) throws Exception {
        WorkerTrials trials = new WorkerTrials(lab, (life, channel, work) -> {
            int prefetch = prefetches.hasNext() ? prefetches.next() : 2;
            Subscription subscription = life.load(Answer.class, answer()).consume(channel, prefetch, work);
            expectPrefetch(lab, prefetch);
            return subscription;
        });
        Orders orders = trials.orders;

        trials.twoCrashesDuringOneTask();
        orders.failOnce("task 3", new IllegalStateException("the label printer is jammed"));
        RunningWorker worker = trials.start();
        worker.finishAll();
        orders.expectDone(
                "task 3",
                "It came back after a crash, met its first printer jam, and got no second try.\n"
                        + "Redelivered does not mean that the work has failed before. Let the queue count the tries.");

        trials.ordersAreDoneAsTheyWereSent(worker);
        trials.aFailedTaskIsTriedAgainButNotForEver(worker);
        anInvalidTaskGetsNoSecondTry(lab, orders, worker);
        aStackOverflowStopsNothing(orders, worker);
        DeliveryLimits.requireItsTriesCount(lab.journal(), "task 14");
        worker = trials.noFailureIsTakenForSuccess(worker, Failure.errors());
        trials.anInterruptIsNotTakenForSuccess(worker);
        trials.aSlowTaskIsNotTakenForDone(worker);
    }

    private static void expectPrefetch(Sandbox lab, int given) {
        int asked = WorkerRules.prefetchOfTheNewest(lab.journal().events());
        assertThat(asked)
                .withFailMessage(
                        "The worker was given a prefetch of %d, and asked the broker for %d tasks at a time.",
                        given, asked)
                .isEqualTo(given);
    }

    private static void anInvalidTaskGetsNoSecondTry(Sandbox lab, Orders orders, RunningWorker worker)
            throws Exception {
        orders.failAlways("task 12", new IllegalArgumentException("no address"));
        orders.failAlways("task 13", new NumberFormatException("postcode")); // a kind of IllegalArgumentException
        orders.send("task 12", "task 13");
        worker.finishAll();

        for (String task : List.of("task 12", "task 13", Orders.NOT_UTF_8)) {
            assertThat(orders.triesOf(task) <= 1
                            && lab.journal().events(DELIVER.of(task)).size() == 1)
                    .withFailMessage(
                            "The task \"%s\" threw an IllegalArgumentException, and was tried again.%n"
                                    + "It can never succeed, so reject it without requeue.",
                            task)
                    .isTrue();
        }
        assertThat(orders.triesOf("task 10"))
                .withFailMessage("\"task 10\" threw an IllegalStateException, and got no second try.")
                .isGreaterThan(1);
    }

    private static void aStackOverflowStopsNothing(Orders orders, RunningWorker worker) throws Exception {
        orders.onEachTry("task 14", () -> {
            throw new StackOverflowError("the address is nested too deeply");
        });
        orders.send("task 14");
        assertThat(worker.awaitUnlessItStops(orders::allHaveEnded))
                .withFailMessage(
                        "\"task 14\" threw a StackOverflowError, and that stopped the worker.\n"
                                + "That is an Error, which a catch of Exception lets through. Catch it too, and reject the task.")
                .isTrue();
    }
}
