package workshop.workqueues;

import static org.assertj.core.api.Assertions.assertThat;
import static workshop.lab.journal.Kind.REJECT;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.time.Duration;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import workshop.lab.ExerciseCheck;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.workqueues.exercise.Packer;

@ExerciseCheck
class PackerCheck {
    interface Answer {
        void consume(Channel channel, Consumer<Task> work) throws IOException;
    }

    Answer answer() {
        return Packer::consume;
    }

    @Test
    void aCrashInTheMiddleOfATaskLosesNothing(Sandbox lab) throws Exception {
        Depot depot = new Depot(lab);
        depot.send(5);
        Channel channel = lab.channel();

        answer().consume(channel, depot.stuckOn("task 3"));

        assertThat(depot.await(channel, () -> !depot.stuck.isEmpty()))
                .withFailMessage(() -> depot.progress() + "\nThe packer stalled before task 3. "
                        + "With a prefetch of 1, the next task comes only after the ack for the last.")
                .isTrue();
        depot.crash(channel);
        depot.finishTheRest();
        assertThat(depot.ledger.lost())
                .withFailMessage(
                        "%s%nThe packer crashed during task 3, and the broker had already forgotten it.%n"
                                + "With autoAck, or an ack before the work, a task counts as done before it is.",
                        depot.ledger.report())
                .isEmpty();
        assertThat(depot.ledger.duplicated())
                .withFailMessage(
                        "%s%nThe packer crashed during task 3, and tasks that it had finished came back too.%n"
                                + "Acknowledge each task as soon as it is done.",
                        depot.ledger.report())
                .isEmpty();
        assertThat(lab.journal().count(REJECT))
                .withFailMessage("The packer rejected tasks that it had finished.%n"
                        + "A reject says \"I could not do it\". Finished work takes an ack.")
                .isZero();

        anExceptionLosesNothingEither(lab.channel(), depot);
    }

    /** The packer may stop or try again. Either way the broker must still have the task. */
    private void anExceptionLosesNothingEither(Channel channel, Depot depot) throws Exception {
        depot.send(1);
        answer().consume(channel, task -> {
            if (!task.redelivered()) {
                throw new IllegalStateException("the label printer is jammed");
            }
            depot.stuckOn("task 6").accept(task);
        });

        Wait.upTo(Duration.ofSeconds(3), () -> !channel.isOpen() || depot.stuck.contains("task 6"));
        depot.crash(channel);
        Wait.upTo(Duration.ofSeconds(1), () -> {
            depot.finishTheRest();
            return depot.ledger.lost().isEmpty();
        });
        assertThat(depot.ledger.lost())
                .withFailMessage(
                        "%s%nThe work on task 6 threw, and the broker was told to forget it all the same.%n"
                                + "Ack only when the work has returned: not in finally, and not after a catch.",
                        depot.ledger.report())
                .isEmpty();
    }
}
