package workshop.workqueues;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import workshop.lab.ExerciseCheck;
import workshop.lab.Sandbox;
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
                .withFailMessage(() -> depot.ledger.report() + "\nThe packer stalled before task 3. "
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
    }
}
