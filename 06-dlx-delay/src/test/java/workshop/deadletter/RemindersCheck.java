package workshop.deadletter;

import static org.assertj.core.api.Assertions.assertThat;
import static workshop.deadletter.Fixtures.PATIENCE;
import static workshop.deadletter.Fixtures.publisher;
import static workshop.deadletter.exercise.Reminders.DUE;

import com.rabbitmq.client.Channel;
import com.rabbitmq.http.client.domain.QueueInfo;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import workshop.common.ConfirmedPublisher;
import workshop.deadletter.exercise.Reminders;
import workshop.lab.ExerciseCheck;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

@ExerciseCheck
class RemindersCheck {
    private static final Duration SHORT = Duration.ofMillis(50);

    interface Answer {
        void schedule(Channel channel, ConfirmedPublisher publisher, String text, Duration delay) throws Exception;
    }

    Answer answer() {
        return Reminders::schedule;
    }

    @Test
    void aShortDelayOvertakesALongOne(Sandbox lab) throws Exception {
        Channel channel = lab.channel();
        Topology.declareQueue(channel, DUE, Map.of());
        ConfirmedPublisher publisher = publisher(lab);
        FutureTask<Void> scheduling = new FutureTask<>(() -> {
            answer().schedule(channel, publisher, "reminder 1", Duration.ofMinutes(10));
            answer().schedule(channel, publisher, "reminder 2", Duration.ofMinutes(10));
            answer().schedule(channel, publisher, "short", SHORT);
            return null;
        });
        new Thread(scheduling).start();
        lab.closeLater(() -> scheduling.cancel(true));
        assertThat(Wait.upTo(PATIENCE, scheduling::isDone))
                .withFailMessage("schedule did not return. Let the broker do the waiting: it survives our restarts.")
                .isTrue();
        scheduling.get();

        List<String> delayQueues = lab.management().getQueues(lab.vhost()).stream()
                .map(QueueInfo::getName)
                .filter(queue -> !queue.equals(DUE))
                .toList();
        // With one queue for both, there is little point in waiting long.
        Wait.upTo(
                delayQueues.size() > 1 ? PATIENCE : SHORT.multipliedBy(4),
                () -> lab.queues().ready(DUE) > 0);

        List<String> due = lab.queues().drainTexts(DUE);
        assertThat(due)
                .withFailMessage("The reminder with a delay of 10 minutes came at once. Keep its delay.")
                .doesNotContain("reminder 1", "reminder 2");
        int waiting = 0;
        int longest = 0;
        for (String queue : delayQueues) {
            int ready = lab.queues().ready(queue);
            waiting += ready;
            longest = Math.max(longest, ready);
        }
        assertThat(waiting)
                .withFailMessage(
                        delayQueues.size() > 1
                                ? "The reminder due in 50 ms is still waiting. It needs a TTL, and no longer one ahead of it."
                                : "A reminder due in 50 ms is stuck behind one due in 10 minutes.\n"
                                        + "A message expires only when it is at the head of its queue.")
                .isLessThan(3);
        assertThat(due)
                .withFailMessage(
                        "The reminder due in 50 ms did not reach %s exactly once.%n"
                                + "It needs a TTL, and a queue that dead-letters to there.",
                        DUE)
                .containsExactly("short");
        assertThat(waiting)
                .withFailMessage("The reminder due in 10 minutes is in no queue, so a restart would lose it.")
                .isEqualTo(2);
        assertThat(longest)
                .withFailMessage(
                        "Each reminder got a queue of its own, and they would pile up. One for each delay will do.")
                .isEqualTo(2);
    }
}
