package workshop.workqueues;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import workshop.common.Subscription;
import workshop.lab.ExerciseCheck;
import workshop.lab.Sandbox;
import workshop.lab.answer.Failure;
import workshop.workqueues.exercise.SafeWorker;

@ExerciseCheck
class SafeWorkerCheck {
    interface Answer {
        Subscription consume(Channel channel, Consumer<Task> work) throws IOException;
    }

    Class<?> answer() {
        return SafeWorker.class;
    }

    @Test
    @Timeout(value = 180, threadMode = Timeout.ThreadMode.SEPARATE_THREAD) // it may pause before each reject
    void aTaskThatThrowsIsTriedAgainButNotForEver(Sandbox lab) throws Exception {
        WorkerTrials trials = new WorkerTrials(
                lab, (life, channel, work) -> life.load(Answer.class, answer()).consume(channel, work));

        trials.twoCrashesDuringOneTask();
        RunningWorker worker = trials.start();
        trials.ordersAreDoneAsTheyWereSent(worker);
        trials.aFailedTaskIsTriedAgainButNotForEver(worker);
        trials.aLongRunOfFailuresChangesNothing(worker);
        worker = trials.noFailureIsTakenForSuccess(worker, Failure.errors());
        trials.anInterruptIsNotTakenForSuccess(worker);
        trials.aSlowTaskIsNotTakenForDone(worker);
    }
}
