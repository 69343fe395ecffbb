package workshop.workqueues;

import com.rabbitmq.client.Channel;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import workshop.lab.Ledger;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

/** The task queue of one test, with a ledger, and work that the test can hold up. */
final class Depot {
    final Ledger ledger = new Ledger("tasks");
    /** The tasks that {@link #stuckOn} has begun and will never finish. */
    final Set<String> stuck = ConcurrentHashMap.newKeySet();

    private final CompletableFuture<Boolean> over = new CompletableFuture<>();
    private final Sandbox lab;

    Depot(Sandbox lab) throws Exception {
        this.lab = lab;
        Tasks.declare(lab.channel());
        lab.closeLater(() -> over.complete(true));
    }

    void send(int count) throws Exception {
        int sent = ledger.sentCount();
        List<String> tasks = Ledger.ids("task ", sent + count).subList(sent, sent + count);
        lab.queues().publish("", Tasks.QUEUE, tasks);
        ledger.confirmed(tasks);
    }

    void finish(Task task) {
        ledger.applied(task.text());
    }

    /** Work that finishes every task but these, which take until the test is over. */
    Consumer<Task> stuckOn(String... tasks) {
        return task -> {
            if (List.of(tasks).contains(task.text())) {
                stuck.add(task.text());
                over.join();
            } else {
                finish(task);
            }
        };
    }

    /** Ends the only worker's connection, and waits until the queue has taken back what it still answers for. */
    void crash(Channel worker) {
        worker.getConnection().abort();
        Wait.until("the worker is gone", () -> lab.queues().consumers(Tasks.QUEUE) == 0);
    }

    /** Stands in for the next worker: finishes whatever is in the queue. */
    void finishTheRest() throws Exception {
        ledger.applied(lab.queues().drainTexts(Tasks.QUEUE));
    }
}
