package workshop.workqueues;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static workshop.lab.journal.Kind.ACK;

import com.rabbitmq.client.Channel;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import workshop.lab.Child;
import workshop.lab.LabTest;
import workshop.lab.Ledger;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

@LabTest
class SharingTest {
    @Test
    void idleWorkersTakeTurns(Sandbox lab) throws Exception {
        List<Channel> workers = List.of(lab.channel(), lab.channel(), lab.channel());
        List<Integer> turns = new CopyOnWriteArrayList<>();
        for (Channel worker : workers) {
            Worker.consume(worker, task -> turns.add(workers.indexOf(worker)));
        }
        Producer producer = new Producer(lab.channel());

        for (String task : Ledger.ids("task ", 6)) {
            int before = lab.journal().count(ACK);
            producer.send(task);
            Wait.until(task + " is done", () -> lab.journal().count(ACK) > before);
            workers.get(turns.get(before)).messageCount(Tasks.QUEUE); // a round trip, so the ack has arrived
        }

        assertThat(turns).containsExactly(0, 1, 2, 0, 1, 2);
    }

    @Test
    void aBusyWorkerIsPassedOver(Sandbox lab) throws Exception {
        Depot depot = new Depot(lab);
        Worker.consume(lab.channel(), depot.stuckOn("task 1"));
        Worker.consume(lab.channel(), depot::finish);

        depot.send(10);

        Wait.untilAsserted(() -> assertThat(depot.ledger.lost()).containsExactly("task 1"));
    }

    @Test
    void oneWorkerKeepsTheOrder(Sandbox lab) throws Exception {
        Depot depot = new Depot(lab);
        depot.send(20);

        Worker.consume(lab.channel(), depot::finish);

        Wait.until("all are done", depot.ledger::isExact);
        assertThat(depot.ledger.reordered()).isEmpty();
    }

    @Test
    void addedWorkersDrainABacklogAndBreakTheOrder(Sandbox lab) throws Exception {
        Depot depot = new Depot(lab);
        depot.send(20);
        List<CompletableFuture<Boolean>> mayFinish = new CopyOnWriteArrayList<>();
        lab.closeLater(() -> mayFinish.forEach(gate -> gate.complete(true)));

        for (int workers = 1; workers <= 3; workers++) {
            CompletableFuture<Boolean> gate = new CompletableFuture<>();
            mayFinish.add(gate);
            Worker.consume(lab.channel(), task -> {
                gate.join();
                depot.finish(task);
            });
            int waiting = 20 - workers;
            Wait.until("the new worker has a task too", () -> lab.queues().ready(Tasks.QUEUE) == waiting);
        }
        mayFinish.get(2).complete(true);
        Wait.until("the newest worker has drained the backlog", () -> depot.ledger.distinctCount() == 18);
        mayFinish.forEach(gate -> gate.complete(true));

        Wait.until("all are done", depot.ledger::isExact);
        assertThat(depot.ledger.reordered()).containsExactlyInAnyOrder("task 1", "task 2");
    }

    @Test
    void aTaskForADeletedQueueIsNotCalledSent(Sandbox lab) throws Exception {
        Producer producer = new Producer(lab.channel());
        lab.channel().queueDelete(Tasks.QUEUE);

        assertThatThrownBy(() -> producer.send("task 1")).hasMessageContaining("came back");
    }

    @Test
    void aWorkerExplainsABadArgument(Sandbox lab) {
        Child worker = lab.launch("worker", Worker.class, "fast");

        assertThat(worker.awaitExit()).isEqualTo(1);
        assertThat(worker.output()).contains("'fast' is not a number of milliseconds");
    }
}
