package workshop.workqueues;

import static workshop.lab.journal.Kind.DELIVER;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ShutdownSignalException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import workshop.lab.Ledger;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

/** The task queue of one test, with a ledger, and work that the test can hold up. */
final class Depot {
    private static final Duration PATIENCE = Duration.ofSeconds(3);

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

    /** For a worker that has stalled. The ledger's report would call the tasks that still wait for it lost. */
    String progress() {
        return "Sent " + ledger.sentCount() + " tasks. Done: " + ledger.distinctCount() + ".";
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

    /** Waits for the condition for as long as deliveries keep coming, within reason, and the channel stays open. */
    boolean await(Channel worker, Callable<Boolean> condition) throws Exception {
        Callable<Boolean> decided = () -> !worker.isOpen() || condition.call();
        for (int round = 0; round < 5; round++) {
            Wait.upTo(PATIENCE.dividedBy(6), decided);
            int delivered = lab.journal().count(DELIVER);
            if (Wait.upTo(PATIENCE, decided) || lab.journal().count(DELIVER) == delivered) {
                break;
            }
        }
        try {
            worker.messageCount(Tasks.FAILED); // by the end of a round trip the broker has objected to any bad ack
        } catch (IOException | ShutdownSignalException e) {
            throw new AssertionError(whyClosed(worker), e);
        }
        return condition.call();
    }

    private static String whyClosed(Channel worker) {
        String reason = String.valueOf(worker.getCloseReason());
        return reason.contains("unknown delivery tag")
                ? "RabbitMQ closed the worker's channel: unknown delivery tag.\n"
                        + "A delivery was settled twice. It takes one ack or one reject, and with autoAck neither."
                : "The worker's channel closed, so it takes no more tasks.\n"
                        + "An exception that leaves the delivery callback does that.";
    }
}
