package workshop.workqueues;

import static org.assertj.core.api.Assertions.assertThat;
import static workshop.lab.journal.Kind.ACK;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import workshop.lab.ExerciseCheck;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.workqueues.exercise.PackingLine;

@ExerciseCheck
class PackingLineCheck {
    interface Answer {
        void consume(Channel channel, Executor pool, Consumer<Task> work) throws IOException;
    }

    Answer answer() {
        return PackingLine::consume;
    }

    @Test
    void aQuickTaskDoesNotAcknowledgeTheSlowOnes(Sandbox lab) throws Exception {
        Depot depot = new Depot(lab);
        depot.send(4);
        Channel channel = lab.channel();
        ThreadPoolExecutor pool = pool(lab);

        answer().consume(channel, pool, depot.stuckOn("task 1", "task 2", "task 3"));

        assertThat(depot.await(channel, () -> depot.stuck.size() + depot.ledger.distinctCount() == 4))
                .withFailMessage(() -> "Only " + (depot.stuck.size() + depot.ledger.distinctCount())
                        + " of 4 tasks began.\n"
                        + "The line must still pack four at once: keep the pool, and a prefetch of at least 4.")
                .isTrue();
        // No ack is demanded yet: a right answer may hold it back until the earlier tasks are done.
        Wait.upTo(Duration.ofSeconds(3), () -> lab.journal().count(ACK) > 0 || pool.getCompletedTaskCount() > 0);
        depot.crash(channel);
        depot.finishTheRest();
        assertThat(depot.ledger.lost())
                .withFailMessage(
                        "%s%nThe line crashed when only task 4 was done, but unfinished tasks had been acknowledged.%n"
                                + "Ack after the work. With multiple=true an ack also covers all earlier deliveries.",
                        depot.ledger.report())
                .isEmpty();

        int acked = lab.journal().count(ACK);
        depot.send(4);
        Channel restarted = lab.channel();
        answer().consume(restarted, pool(lab), depot::finish);
        assertThat(depot.await(restarted, () -> lab.journal().count(ACK) == acked + 4))
                .withFailMessage("Finished tasks are never acknowledged, so the line stalls and the work is repeated.")
                .isTrue();
    }

    private static ThreadPoolExecutor pool(Sandbox lab) {
        ThreadPoolExecutor pool = (ThreadPoolExecutor) Executors.newFixedThreadPool(4);
        lab.closeLater(pool::shutdownNow);
        return pool;
    }
}
