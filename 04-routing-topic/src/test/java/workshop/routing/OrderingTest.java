package workshop.routing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static workshop.lab.journal.Kind.DELIVER;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import workshop.common.Broker;
import workshop.common.Subscription;
import workshop.common.Text;
import workshop.lab.Child;
import workshop.lab.LabTest;
import workshop.lab.Ledger;
import workshop.lab.Link;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

@LabTest
class OrderingTest {
    private static final String ORDER = "order-1";
    private static final int PARTITION = Partitions.of(ORDER);
    private static final String QUEUE = Partitions.queue(PARTITION);

    private final Ledger ledger = new Ledger("events");
    private final CompletableFuture<Boolean> started = new CompletableFuture<>();
    private final CompletableFuture<Boolean> mayFinish = new CompletableFuture<>();
    private Sandbox lab;
    private Channel channel;
    private Sender sender;

    @BeforeEach
    void declareThePartitions(Sandbox sandbox) throws Exception {
        lab = sandbox;
        channel = lab.channel();
        Partitions.declare(channel);
        sender = new Sender(channel);
        lab.closeLater(() -> mayFinish.complete(true));
    }

    @Test
    void twoActiveConsumersOnOneQueueReorderEvents() throws Exception {
        channel.queueDelete(QUEUE);
        Shop.declareQueue(channel, QUEUE, Map.of());
        channel.queueBind(QUEUE, Partitions.EXCHANGE, String.valueOf(PARTITION));
        plainConsumer(this::slowly);
        plainConsumer(ledger::applied);

        send(1);
        Wait.until("the quick one has overtaken", () -> ledger.appliedCount() > 0);
        mayFinish.complete(true);

        awaitAll();
        assertThat(ledger.reordered()).contains(ORDER + " placed");
    }

    @Test
    void aSingleActiveConsumerKeepsOrderWhileOtherPartitionsMoveOn() throws Exception {
        List<String> elsewhere = new CopyOnWriteArrayList<>();
        consumer(PARTITION, this::slowly);
        consumer(PARTITION, ledger::applied);
        consumer(Partitions.of("order-2"), elsewhere::add);

        send(1);
        OrderProducer.send(sender, "order-2");
        Wait.until("the other order is done", () -> elsewhere.size() == OrderProducer.STEPS.size());
        assertThat(ledger.appliedCount()).isZero();
        mayFinish.complete(true);

        assertAllDoneOnceAndInOrder();
    }

    @Test
    void handingOverByCancellingReordersEvents() throws Exception {
        Subscription leaving = plainConsumer(this::slowly);
        consumer(PARTITION, ledger::applied);
        send(5);
        started.join();

        leaving.getChannel().basicCancel(leaving.getConsumerTag());
        Wait.until("the standby has overtaken", () -> ledger.appliedCount() > 0);
        mayFinish.complete(true);

        awaitAll();
        assertThat(ledger.reordered()).contains(ORDER + " placed");
    }

    @Test
    void handingOverByClosingKeepsOrderAndRepeatsNothing() throws Exception {
        PartitionConsumer leaving = consumer(PARTITION, this::slowly);
        List<String> byStandby = new CopyOnWriteArrayList<>();
        consumer(PARTITION, event -> {
            byStandby.add(event);
            ledger.applied(event);
        });
        send(5);
        started.join();

        FutureTask<Boolean> closed = new FutureTask<>(() -> {
            leaving.close();
            return true;
        });
        Thread closer = new Thread(closed);
        closer.start();
        Wait.until("close waits for the event in hand", () -> closer.getState() == Thread.State.BLOCKED);
        assertThat(byStandby).isEmpty();
        mayFinish.complete(true);
        closed.get();

        assertAllDoneOnceAndInOrder();
        assertThat(byStandby).hasSize(ledger.sentCount() - 1);
    }

    @Test
    void afterAKillTheStandbyCarriesOnInOrder() throws Exception {
        Child worker = lab.launch("worker", OrderWorker.class, String.valueOf(PARTITION))
                .awaitLine("Waiting");
        List<String> byStandby = new CopyOnWriteArrayList<>();
        consumer(PARTITION, byStandby::add);
        send(25);

        worker.awaitLine("Done");
        assertThat(byStandby).isEmpty();
        worker.kill();

        worker.lines().stream()
                .filter(line -> line.startsWith("Done: "))
                .forEach(line -> ledger.applied(line.substring(6)));
        Wait.until("the standby is through", () -> byStandby.contains(last(25)));
        ledger.applied(byStandby);
        assertThat(ledger.lost()).isEmpty();
        assertThat(ledger.reordered()).isEmpty();
    }

    @Test
    void aWorkerThatIsCutOffRepeatsOnlyTheEventInHandButMayDoSoLate() throws Exception {
        Link link = lab.link();
        Connection recovering = lab.closeLater(Broker.at(lab.url(link.port())).connectConsumer("cut off"));
        new PartitionConsumer(recovering.createChannel(), PARTITION, this::slowly);
        consumer(PARTITION, ledger::applied);
        send(1);
        started.join();

        link.cut();
        awaitAll();
        Wait.until("it is back", () -> link.connections() == 2 && lab.queues().consumers(QUEUE) == 2);
        mayFinish.complete(true);

        Wait.until(
                "it has finished, after the standby", () -> !ledger.duplicated().isEmpty());
        Thread.sleep(200);
        assertThat(ledger.duplicated()).containsExactly(ORDER + " placed");
    }

    @Test
    void aDeliveryFromALostConnectionIsNotHandledAfterTheReconnect() throws Exception {
        Link link = lab.link();
        Connection recovering = lab.closeLater(Broker.at(lab.url(link.port())).connectConsumer("cut off twice"));
        List<String> handled = new CopyOnWriteArrayList<>();
        Channel worker = recovering.createChannel();
        new PartitionConsumer(worker, PARTITION, event -> {
            slowly(event);
            handled.add(event);
        });
        send(1);
        started.join();

        for (int deliveries : List.of(2, 3)) { // each new connection is given "placed" again
            link.cut();
            Wait.until("it is back, and is sent the event", () -> lab.journal().count(DELIVER) == deliveries);
            worker.messageCount(QUEUE); // the answer travels behind the event, so the client has that too
        }
        mayFinish.complete(true);

        Wait.until("it is through", () -> handled.contains(last(1)));
        assertThat(handled)
                .as("the event in hand, and then what the last connection delivers")
                .map(event -> event.substring(ORDER.length() + 1))
                .containsExactly("placed", "placed", "paid", "packed", "shipped");
    }

    @Test
    void ctrlCDuringAReconnectEndsTheWorkerAndLeavesTheEvents() throws Exception {
        Link link = lab.link();
        Child worker = lab.launch("worker", Map.of("RABBITMQ_URL", lab.url(link.port())), OrderWorker.class)
                .awaitLine("Waiting");
        link.takeDown();
        worker.awaitLine("econnecting");
        send(1);

        worker.ctrlC();

        assertThat(worker.output()).doesNotContain("Done", "\tat ");
        consumer(PARTITION, ledger::applied);
        assertAllDoneOnceAndInOrder();
    }

    @Test
    void anEventThatFailsGoesToTheStandbyAndNothingPassesIt() throws Exception {
        PartitionConsumer failing = consumer(PARTITION, event -> {
            ledger.applied(event);
            throw new IllegalStateException("failed after its effect");
        });
        consumer(PARTITION, ledger::applied);

        send(1);

        awaitAll();
        assertThat(ledger.duplicated()).containsExactly(ORDER + " placed");
        assertThat(ledger.reordered()).isEmpty();
        assertThatThrownBy(failing::requireRunning).hasMessageContaining("failed after its effect");
    }

    @Test
    void handingBackAnEarlyEventOnlyBringsItBackUntilTheDeliveryLimitDropsIt() throws Exception {
        String queue = "lesson04.early";
        Shop.declareQueue(channel, queue, Map.of("x-queue-type", "quorum", "x-delivery-limit", 3));
        lab.queues().publish("", queue, List.of("shipped", "paid"));
        List<String> seen = new CopyOnWriteArrayList<>();
        Channel worker = lab.channel();
        worker.basicQos(1);

        worker.basicConsume(
                queue,
                /* autoAck= */ false,
                new Subscription(worker, queue, (consumerTag, delivery) -> {
                    String event = Text.of(delivery.getBody());
                    seen.add(event);
                    if (!seen.contains("paid")) {
                        worker.basicReject(delivery.getEnvelope().getDeliveryTag(), /* requeue= */ true);
                    }
                }));

        Wait.until("the payment comes", () -> seen.contains("paid"));
        assertThat(seen).containsExactly("shipped", "shipped", "shipped", "shipped", "paid");
        assertThat(lab.queues().ready(queue)).isZero();
    }

    @Test
    void aDeletedPartitionStopsItsWorkerAndItsProducerWithAReason() throws Exception {
        Child worker = lab.launch("worker", OrderWorker.class).awaitLine("Waiting");

        channel.queueDelete(QUEUE);

        assertThatThrownBy(() -> send(1)).hasMessageContaining("came back");
        assertThat(worker.awaitExit()).isEqualTo(1);
        assertThat(worker.output()).contains("cancelled the consumer").doesNotContain("\tat ");
    }

    /** That many orders, all of the one partition. */
    private static List<String> orders(int count) {
        return Ledger.ids("order-", 1_000).stream()
                .filter(id -> Partitions.of(id) == PARTITION)
                .limit(count)
                .toList();
    }

    private static String last(int count) {
        return orders(count).get(count - 1) + " shipped";
    }

    private void send(int count) throws Exception {
        for (String order : orders(count)) {
            OrderProducer.STEPS.forEach(step -> ledger.sent(order + " " + step));
            OrderProducer.send(sender, order);
        }
    }

    private void slowly(String event) {
        started.complete(true);
        mayFinish.join();
        ledger.applied(event);
    }

    private PartitionConsumer consumer(int partition, PartitionConsumer.Handler handler) throws Exception {
        return new PartitionConsumer(lab.channel(), partition, handler);
    }

    /** The consumer of earlier lessons. */
    private Subscription plainConsumer(PartitionConsumer.Handler handler) throws Exception {
        Channel own = lab.channel();
        own.basicQos(1);
        Subscription subscription = new Subscription(own, QUEUE, (consumerTag, delivery) -> {
            handler.handle(Text.of(delivery.getBody()));
            own.basicAck(delivery.getEnvelope().getDeliveryTag(), /* multiple= */ false);
        });
        own.basicConsume(QUEUE, /* autoAck= */ false, subscription);
        return subscription;
    }

    private void awaitAll() {
        Wait.until("every event is done", () -> ledger.lost().isEmpty());
    }

    private void assertAllDoneOnceAndInOrder() {
        awaitAll();
        assertThat(ledger.reportWithOrder()).endsWith("None lost, none done twice. In order.");
    }
}
