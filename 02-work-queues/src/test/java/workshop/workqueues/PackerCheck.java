package workshop.workqueues;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import workshop.common.Subscription;
import workshop.lab.Crashes;
import workshop.lab.ExerciseCheck;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.lab.answer.DeliveryLimits;
import workshop.lab.answer.Failure;
import workshop.workqueues.exercise.Packer;

@ExerciseCheck
class PackerCheck {
    interface Answer {
        Subscription consume(Channel channel, Consumer<Task> work) throws IOException;
    }

    Class<?> answer() {
        return Packer.class;
    }

    @Test
    @Timeout(value = 180, threadMode = Timeout.ThreadMode.SEPARATE_THREAD) // it may pause before each reject
    void aCrashLosesNothing(Sandbox lab) throws Exception {
        WorkerTrials trials = new WorkerTrials(
                lab, (life, channel, work) -> life.load(Answer.class, answer()).consume(channel, work));

        trials.twoCrashesDuringOneTask();
        RunningWorker packer = trials.start();
        trials.ordersAreDoneAsTheyWereSent(packer);
        packer.crash("between two tasks");

        aCrashAtAnyMomentLosesNothing(lab, trials);
        aFailureLosesNothing(lab, trials);
    }

    private static void aCrashAtAnyMomentLosesNothing(Sandbox lab, WorkerTrials trials) throws Exception {
        Crashes.atEveryMomentAndInTheRecovery(lab, crashes -> {
            String order = "order " + trials.orders.sent.size();
            Wait.until("the last packer is gone", () -> lab.queues().consumers(Tasks.QUEUE) == 0);
            // The last round's order is done. If a crash undid its ack, it must not meet this round's crashes too.
            lab.queues().channel().queuePurge(Tasks.QUEUE);
            trials.orders.send(order);
            crashes.run(life -> trials.start(life).finishAll());
            trials.orders.expectDone(order, "A task that comes back after a crash must still be packed.");
        });
    }

    /** The packer may stop, try again, or send the task to the failed ones. It must not ack it, or sit on it. */
    private static void aFailureLosesNothing(Sandbox lab, WorkerTrials trials) throws Exception {
        Orders orders = trials.orders;
        RunningWorker packer = trials.start();
        orders.failAlways("task 6", new IllegalStateException("the label printer is jammed"));
        orders.send("task 6");
        if (packer.awaitUnlessItStops(orders::allHaveEnded)) {
            DeliveryLimits.requireItsTriesCount(lab.journal(), "task 6");
        }
        packer.crash("later");

        orders.onEachTry("task 6", () -> {});
        packer = trials.noFailureIsTakenForSuccess(trials.start(), List.of(Failure.values()));
        trials.anInterruptIsNotTakenForSuccess(packer);
        packer.crash("later");

        packer = trials.start();
        orders.send(Orders.NOT_UTF_8);
        if (packer.awaitUnlessItStops(orders::allHaveEnded)) {
            DeliveryLimits.requireItsTriesCount(lab.journal(), Orders.NOT_UTF_8);
        }
        trials.aSlowTaskIsNotTakenForDone(packer);
    }
}
