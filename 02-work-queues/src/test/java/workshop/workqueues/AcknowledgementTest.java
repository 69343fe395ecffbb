package workshop.workqueues;

import static org.assertj.core.api.Assertions.assertThat;
import static workshop.lab.journal.Kind.ACK;
import static workshop.lab.journal.Kind.REJECT;

import com.rabbitmq.client.Channel;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import workshop.common.Program;
import workshop.common.Subscription;
import workshop.lab.Child;
import workshop.lab.LabTest;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

@LabTest
class AcknowledgementTest {
    @Test
    void aTaskIsReadyThenUnackedAndReadyAgainIfItsWorkerGoes(Sandbox lab) throws Exception {
        Depot depot = new Depot(lab);
        depot.send(5);
        assertThat(lab.queues().ready(Tasks.QUEUE)).isEqualTo(5);

        Channel channel = lab.channel();
        Worker.consume(channel, depot.stuckOn("task 2"));
        Wait.until("task 2 has begun", () -> !depot.stuck.isEmpty());
        assertThat(lab.queues().ready(Tasks.QUEUE)).isEqualTo(3);
        assertThat(lab.journal().unacked()).isEqualTo(1);

        depot.crash(channel);
        assertThat(lab.queues().drainTexts(Tasks.QUEUE)).containsExactly("task 2", "task 3", "task 4", "task 5");
    }

    @Test
    void withAutoAckAKilledWorkerLosesAllItWasSent(Sandbox lab) throws Exception {
        Depot depot = new Depot(lab);
        depot.send(5);
        Child worker = lab.launch("worker", AutoAckWorker.class).awaitLine("Packing: task 1");
        Wait.until("the prefetch of 1 has been ignored", () -> lab.queues().ready(Tasks.QUEUE) == 0);

        kill(worker, lab);

        depot.finishTheRest();
        assertThat(depot.ledger.report())
                .isEqualTo("Sent 5 tasks. Done: 0. Lost: task 1, task 2, task 3, task 4, task 5.");
    }

    @Test
    void withManualAckAKilledWorkerLosesNothing(Sandbox lab) throws Exception {
        Depot depot = new Depot(lab);
        depot.send(5);
        Child worker = lab.launch("worker", Worker.class, "600000").awaitLine("Packing: task 1");

        kill(worker, lab);

        List<Task> seen = new CopyOnWriteArrayList<>();
        Worker.consume(lab.channel(), task -> {
            seen.add(task);
            depot.finish(task);
        });
        Wait.until("all are done", depot.ledger::isExact);
        assertThat(seen).filteredOn(Task::redelivered).extracting(Task::text).containsExactly("task 1");
    }

    @Test
    void aCrashBetweenTheWorkAndTheAckRepeatsTheWork(Sandbox lab) throws Exception {
        Depot depot = new Depot(lab);
        depot.send(1);
        Channel channel = lab.channel();
        Worker.consume(channel, task -> {
            depot.finish(task);
            depot.stuckOn("task 1").accept(task);
        });
        Wait.until("the work is done", () -> !depot.stuck.isEmpty());

        depot.crash(channel);

        depot.finishTheRest();
        assertThat(depot.ledger.duplicated()).containsExactly("task 1");
    }

    @Test
    void ctrlCFinishesTheTaskInHand(Sandbox lab) throws Exception {
        Depot depot = new Depot(lab);
        depot.send(20);
        Child worker = lab.launch("worker", Worker.class, "400").awaitLine("Packing");

        worker.ctrlC();

        assertThat(worker.count("Done")).isEqualTo(worker.count("Packing"));
        Wait.untilAsserted(() -> assertThat(worker.count("Done") + lab.queues().ready(Tasks.QUEUE))
                .isEqualTo(20));
    }

    @Test
    void aRejectedTaskComesAgainMarkedRedelivered(Sandbox lab) throws Exception {
        Depot depot = new Depot(lab);
        depot.send(3);

        Worker.consume(lab.channel(), Duration.ZERO, task -> {
            if (task.text().equals("task 2") && !task.redelivered()) {
                throw new IllegalStateException("the label printer jammed");
            }
            depot.finish(task);
        });

        Wait.until("all are done", depot.ledger::isExact);
        assertThat(lab.journal().count(REJECT)).isEqualTo(1);
        assertThat(lab.queues().ready(Tasks.FAILED)).isZero();
    }

    @Test
    void aShortOutageOfTheWorkFailsNoTask(Sandbox lab) throws Exception {
        Depot depot = new Depot(lab);
        depot.send(50);
        Instant backAt = Instant.now().plusSeconds(2);

        Worker.consume(lab.channel(), task -> {
            if (Instant.now().isBefore(backAt)) {
                throw new IllegalStateException("the database is down");
            }
            depot.finish(task);
        });

        Wait.until(
                "all are dealt with",
                () -> depot.ledger.distinctCount() + lab.queues().ready(Tasks.FAILED) == 50);
        assertThat(lab.queues().ready(Tasks.FAILED)).isZero();
    }

    @Test
    void aTaskThatAlwaysFailsEndsInTheFailedQueue(Sandbox lab) throws Exception {
        Depot depot = new Depot(lab);
        depot.send(3);

        Worker.consume(lab.channel(), Duration.ZERO, task -> {
            if (task.text().equals("task 2")) {
                throw new IllegalArgumentException("nowhere to ship to");
            }
            depot.finish(task);
        });

        Wait.until(
                "the rest are done", () -> lab.queues().ready(Tasks.FAILED) == 1 && depot.ledger.distinctCount() == 2);
        assertThat(lab.queues().drainTexts(Tasks.FAILED)).containsExactly("task 2");
        Wait.untilAsserted(() -> assertThat(lab.journal().count(REJECT)).isEqualTo(4));
    }

    @Test
    void anAckWithMultipleAlsoSettlesUnfinishedTasks(Sandbox lab) throws Exception {
        assertThat(finishOnlyTheThirdOfThreeAndCrash(lab, /* multiple= */ true))
                .isEqualTo("Sent 3 tasks. Done: 1. Lost: task 1, task 2.");
    }

    @Test
    void anAckWithoutMultipleSettlesOneTask(Sandbox lab) throws Exception {
        assertThat(finishOnlyTheThirdOfThreeAndCrash(lab, /* multiple= */ false))
                .isEqualTo("Sent 3 tasks. Done: 3. None lost, none done twice.");
    }

    private static String finishOnlyTheThirdOfThreeAndCrash(Sandbox lab, boolean multiple) throws Exception {
        Depot depot = new Depot(lab);
        depot.send(3);
        Channel channel = lab.channel();
        channel.basicConsume(
                Tasks.QUEUE,
                /* autoAck= */ false,
                new Subscription(channel, Tasks.QUEUE, (consumerTag, delivery) -> {
                    if (Task.from(delivery).text().equals("task 3")) {
                        depot.finish(Task.from(delivery));
                        channel.basicAck(delivery.getEnvelope().getDeliveryTag(), multiple);
                    }
                }));
        Wait.until("task 3 is acknowledged", () -> lab.journal().count(ACK) > 0);

        depot.crash(channel);

        depot.finishTheRest();
        return depot.ledger.report();
    }

    private static void kill(Child worker, Sandbox lab) {
        worker.kill();
        Wait.until("the broker has noticed", () -> lab.queues().consumers(Tasks.QUEUE) == 0);
    }

    /** A very slow {@link Worker} that does not acknowledge by hand. */
    public static final class AutoAckWorker {
        public static void main(String[] args) {
            Program.run(broker -> {
                Channel channel = broker.connectConsumer("auto-ack worker").createChannel();
                channel.basicQos(1);
                Subscription subscription = new Subscription(
                        channel, Tasks.QUEUE, (consumerTag, delivery) -> Worker.pack(Task.from(delivery), 600_000));
                channel.basicConsume(Tasks.QUEUE, /* autoAck= */ true, subscription);
                Program.awaitCtrlC(subscription);
            });
        }
    }
}
