package workshop.idempotency;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static workshop.lab.journal.Kind.ACK;
import static workshop.lab.journal.Kind.DELIVER;

import com.rabbitmq.client.Connection;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import workshop.common.Broker;
import workshop.idempotency.Store.Result;
import workshop.idempotency.payments.BatchConsumer;
import workshop.lab.LabTest;
import workshop.lab.Ledger;
import workshop.lab.Link;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

@LabTest
class BatchTest {
    private static final String QUEUE = "lesson07.batches";
    private static final List<String> IDS = Ledger.ids("payment-", 50);

    @BeforeEach
    void declare(Sandbox lab) throws Exception {
        Topology.declareQueue(lab.channel(), QUEUE);
    }

    @Test
    void aLoneMessageGoesAtOnceAndWhatArrivesMeanwhileIsOneBatch(Sandbox lab) throws Exception {
        List<Integer> sizes = new CopyOnWriteArrayList<>();
        Semaphore slowStore = new Semaphore(0);
        BatchConsumer consumer = new BatchConsumer(lab.factory().newConnection(), QUEUE, batch -> {
            sizes.add(batch.size());
            slowStore.acquireUninterruptibly();
            return Collections.nCopies(batch.size(), Result.APPLIED);
        });
        lab.closeLater(() -> slowStore.release(100));

        Bank.send(lab, QUEUE, List.of("alone"));
        Wait.until("the store has the first", () -> sizes.size() == 1);
        Bank.send(lab, QUEUE, IDS);
        Wait.until("the rest are delivered", () -> lab.journal().count(DELIVER) == 51);
        consumer.subscription().close(); // returns once all that was delivered has been taken in
        assertThat(lab.journal().count(ACK)).isZero();
        slowStore.release(100);
        consumer.close();

        assertThat(sizes).containsExactly(1, 50);
        assertThat(lab.journal().count(ACK)).isEqualTo(51);
    }

    @Test
    void aBatchThatOutlivesItsConnectionAcksNothingOnTheNextOne(Sandbox lab) throws Exception {
        Link link = lab.link();
        Semaphore slowStore = new Semaphore(0);
        AtomicInteger batches = new AtomicInteger();
        Connection connection = lab.closeLater(Broker.at(lab.url(link.port())).connectConsumer("recovers"));
        Bank.send(lab, QUEUE, IDS);
        BatchConsumer consumer = new BatchConsumer(connection, QUEUE, batch -> {
            if (batches.incrementAndGet() > 1) {
                throw new IllegalStateException("a bug");
            }
            slowStore.acquireUninterruptibly();
            return Collections.nCopies(batch.size(), Result.APPLIED);
        });
        lab.closeLater(slowStore::release);
        Wait.until("the store has a batch", () -> batches.get() == 1);

        link.takeDown();
        Wait.until("all are back in the queue", () -> lab.queues().ready(QUEUE) == 50);
        link.restore();
        Wait.until("all are delivered again", () -> lab.queues().ready(QUEUE) == 0);
        slowStore.release();

        assertThatThrownBy(() -> consumer.subscription().ended().get()).hasRootCauseMessage("a bug");
        Wait.until(
                "the stopped consumer has handed all back", () -> lab.queues().ready(QUEUE) == 50);
    }
}
