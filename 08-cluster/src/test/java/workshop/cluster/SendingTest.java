package workshop.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static workshop.lab.journal.Kind.PUBLISH;

import com.rabbitmq.client.Address;
import com.rabbitmq.client.ConnectionFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import workshop.cluster.solution.BatchSender;
import workshop.common.Broker;
import workshop.common.ConfirmedPublisher;
import workshop.common.Outcome;
import workshop.lab.Child;
import workshop.lab.LabTest;
import workshop.lab.Ledger;
import workshop.lab.Link;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.lab.answer.Program;

/** A full queue refuses a message just as one without a leader does, and a test can make it do so on one node. */
@LabTest
class SendingTest {
    @Test
    void theProducerSendsARefusedOrderAgain(Sandbox lab) throws Exception {
        declareOrdersWithRoomForOne(lab);
        ConfirmedPublisher publisher = lab.closeLater(new ConfirmedPublisher(Broker.at(lab.url()), "producer"));
        Wait.until(
                "the queue refuses",
                () -> !publisher
                        .publish("", Orders.QUEUE, "filler", new byte[0])
                        .join()
                        .isConfirmed());

        FutureTask<Outcome> outcome = new FutureTask<>(() -> Producer.send(publisher, "order 1"));
        new Thread(outcome).start();
        assertThat(Wait.upTo(Duration.ofMillis(200), outcome::isDone)).isFalse();
        List<String> arrived = new ArrayList<>(lab.queues().drainTexts(Orders.QUEUE));

        assertThat(outcome.get().isConfirmed()).isTrue();
        arrived.addAll(lab.queues().drainTexts(Orders.QUEUE));
        assertThat(arrived).containsOnlyOnce("order 1");
    }

    @Test
    void theProducerEndsWithTheCauseAtTheFirstOrderThatIsNotConfirmed(Sandbox lab) throws Exception {
        Child producer = lab.launch("producer", Producer.class).awaitLine("Sent: order 1");

        lab.channel().queueDelete(Orders.QUEUE);

        assertThat(producer.awaitExit()).isEqualTo(1);
        assertThat(producer.output()).contains("Not confirmed: order " + (producer.count("Sent: ") + 1), "UNROUTABLE");
    }

    @Test
    void theBatchSenderOutlastsAnyNumberOfFailoversWhileItMakesProgress(Sandbox lab) throws Exception {
        Orders.declare(lab.queues().channel());
        Link link = lab.network().link();
        List<String> orders = Ledger.ids("order ", 150);
        for (int firstOfBatch = 0; firstOfBatch < orders.size(); firstOfBatch += 10) {
            link.before(PUBLISH.of(orders.get(firstOfBatch)), link::cut);
        }
        ConnectionFactory factory = lab.factory();
        factory.setAutomaticRecoveryEnabled(true); // the client's default
        factory.setNetworkRecoveryInterval(1);

        BatchSender.send(factory, lab.network().addresses(), orders);

        assertThat(link.connections()).isGreaterThan(15);
        assertThat(lab.queues().drainTexts(Orders.QUEUE)).containsAll(orders);
    }

    @Test
    void theBatchSenderGetsEveryOrderThroughAQueueThatIsOftenFull(Sandbox lab) throws Exception {
        // A classic queue keeps to its limit exactly, so it takes a part of each batch and refuses the rest.
        Map<String, Object> roomForThree = Map.of("x-max-length", 3, "x-overflow", "reject-publish");
        lab.queues()
                .channel()
                .queueDeclare(
                        Orders.QUEUE,
                        /* durable= */ true,
                        /* exclusive= */ false,
                        /* autoDelete= */ false,
                        roomForThree);
        Link link = lab.network().link();
        List<String> orders = Ledger.ids("order ", 30);
        FutureTask<Boolean> sent = new FutureTask<>(() -> {
            BatchSender.send(lab.factory(), lab.network().addresses(), orders);
            return true;
        });
        new Thread(sent).start();

        Wait.until("the sender has been refused twice", () -> link.connections() > 2 || sent.isDone());
        List<String> arrived = new ArrayList<>();
        Wait.until("the sender is done", () -> {
            arrived.addAll(lab.queues().drainTexts(Orders.QUEUE));
            return sent.isDone();
        });
        arrived.addAll(lab.queues().drainTexts(Orders.QUEUE));

        assertThat(sent.get()).isTrue();
        assertThat(arrived).containsAll(orders).hasSizeLessThanOrEqualTo(orders.size() + 10);
    }

    @Test
    void theBatchSenderGivesUpOnAQueueThatStaysFullAndSaysHowFarItGot(Sandbox lab) throws Exception {
        declareOrdersWithRoomForOne(lab);
        List<Address> nodes = lab.network().addresses();

        Program sender = new Program(BatchSender.class);
        sender.clock().skipPauses(() -> true);

        assertThatThrownBy(() -> sender.call("send", lab.factory(), nodes, Ledger.ids("order ", 100)))
                .hasMessageContaining(" of 100 orders confirmed")
                .hasMessageContaining("the queue is full");
    }

    private static void declareOrdersWithRoomForOne(Sandbox lab) throws Exception {
        lab.queues().policy("full", "^lesson08.orders$", Map.of("max-length", 1));
        Orders.declare(lab.channel());
    }
}
