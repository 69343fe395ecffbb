package workshop.workqueues;

import static org.assertj.core.api.Assertions.assertThat;
import static workshop.lab.journal.Kind.REJECT;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import workshop.lab.ExerciseCheck;
import workshop.lab.Ledger;
import workshop.lab.Sandbox;
import workshop.workqueues.exercise.SafeWorker;

@ExerciseCheck
class SafeWorkerCheck {
    private static final int TOO_MANY = 50;

    private final AtomicBoolean jammed = new AtomicBoolean(true);
    private final AtomicBoolean sawLast = new AtomicBoolean();
    private final AtomicInteger hopelessTries = new AtomicInteger();

    interface Answer {
        void consume(Channel channel, Consumer<Task> work) throws IOException;
    }

    Answer answer() {
        return SafeWorker::consume;
    }

    @Test
    void aTaskThatThrowsIsTriedAgainButNotForEver(Sandbox lab) throws Exception {
        Depot depot = new Depot(lab);
        Ledger ledger = depot.ledger;
        depot.send(10);
        Channel channel = lab.channel();

        answer().consume(channel, task -> perform(task, depot));

        assertThat(depot.await(channel, () -> ledger.distinctCount() >= 9))
                .withFailMessage(() -> depot.progress() + "\nThe worker stalled. With a prefetch of 1, "
                        + "the next task comes only once the last is acknowledged or rejected.")
                .isTrue();
        lab.queues().publish("", Tasks.QUEUE, List.of("last")); // queues behind any retry of task 7
        depot.await(channel, () -> sawLast.get() && lab.journal().unacked() == 0);
        assertThat(ledger.isExact())
                .withFailMessage(() -> "Task 7 threw once. " + ledger.report() + "\n" + why(ledger, lab))
                .isTrue();

        lab.queues().publish("", Tasks.QUEUE, List.of("hopeless"));
        depot.await(channel, () -> lab.queues().ready(Tasks.FAILED) > 0 || hopelessTries.get() > TOO_MANY);
        assertThat(hopelessTries.get())
                .withFailMessage(
                        "A task that always throws was tried more than %d times.%n"
                                + "Hand it back to the queue, which counts the deliveries and ends them.",
                        TOO_MANY)
                .isLessThanOrEqualTo(TOO_MANY);
        assertThat(lab.queues().drainTexts(Tasks.FAILED))
                .withFailMessage(
                        "A task that always throws did not end in %s, once and alone.%n"
                                + "It gets there by being rejected, never by being acknowledged.",
                        Tasks.FAILED)
                .containsExactly("hopeless");
    }

    private void perform(Task task, Depot depot) {
        if (task.text().equals("last")) {
            sawLast.set(true);
        } else if (task.text().equals("hopeless")) {
            if (hopelessTries.incrementAndGet() <= TOO_MANY) { // then it gives in, which ends an endless loop
                throw new IllegalArgumentException("nowhere to ship to");
            }
        } else if (task.text().equals("task 7") && jammed.getAndSet(false)) {
            throw new IllegalStateException("the label printer jammed");
        } else {
            depot.finish(task);
        }
    }

    private static String why(Ledger ledger, Sandbox lab) {
        if (ledger.lost().isEmpty()) {
            return "A task that worked must be acknowledged, not handed back.";
        }
        return lab.journal().count(REJECT) > 0
                ? "Task 7 was rejected without requeue, so it never had a second try."
                : "The broker forgot task 7 because it was acknowledged.";
    }
}
