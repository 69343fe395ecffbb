package workshop.common;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static workshop.common.Outcome.Status.CONFIRMED;
import static workshop.common.Outcome.Status.REFUSED;
import static workshop.common.Outcome.Status.UNKNOWN;
import static workshop.common.Outcome.Status.UNROUTABLE;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import workshop.lab.LabTest;
import workshop.lab.Ledger;
import workshop.lab.Link;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

@LabTest
class ConfirmedPublisherTest {
    private static final String QUEUE = "orders";
    private static final String NAME = "publisher under test";
    /** Longer than any wait here, so that no test passes thanks to a timeout. */
    private static final Duration PATIENT = Duration.ofSeconds(60);

    private static final Duration HASTY = Duration.ofMillis(300);

    private Sandbox lab;
    private Channel channel;
    private Link link;

    @BeforeEach
    void declareTheQueue(Sandbox sandbox) throws Exception {
        lab = sandbox;
        link = lab.link();
        channel = lab.channel();
        channel.queueDeclare(QUEUE, /* durable= */ true, /* exclusive= */ false, /* autoDelete= */ false, Map.of());
    }

    @Test
    void aConfirmedMessageIsInTheQueuePersistentAndWithAnId() throws Exception {
        ConfirmedPublisher publisher = open(10, PATIENT);
        var own = new AMQP.BasicProperties.Builder().messageId("mine").deliveryMode(1);

        send(publisher, "order 1").join().orThrow();
        publisher
                .publish("", QUEUE, new AMQP.BasicProperties(), new byte[0])
                .join()
                .orThrow();
        publisher.publish("", QUEUE, own.build(), new byte[0]).join().orThrow();

        assertThat(lab.queues().drain(QUEUE))
                .map(got ->
                        got.getProps().getDeliveryMode() + " " + got.getProps().getMessageId())
                .satisfiesExactly(
                        first -> assertThat(first).isEqualTo("2 order 1"),
                        second -> assertThat(second).matches("2 [-0-9a-f]{36}"),
                        third -> assertThat(third).isEqualTo("1 mine"));
    }

    @Test
    void aMessageThatNoQueueTakesIsUnroutable() throws Exception {
        ConfirmedPublisher publisher = open(10, PATIENT);
        String halfAnEmoji = "🍵".substring(0, 1);

        var lost = publisher.publish("", "nowhere", "order 1", new byte[0]);
        var sameIdElsewhere = send(publisher, "order 1");
        var oddId = publisher.publish("", "nowhere", halfAnEmoji, new byte[0]);

        assertThat(statuses(List.of(lost, sameIdElsewhere, oddId))).containsExactly(UNROUTABLE, CONFIRMED, UNROUTABLE);
        assertThatThrownBy(lost.join()::orThrow).isInstanceOf(Problem.class).hasMessageContaining("'nowhere'");
        assertThat(lab.queues().drainTexts(QUEUE)).containsExactly("order 1");
    }

    @Test
    void aFullQueueRefuses() throws Exception {
        Map<String, Object> twoAtMost = Map.of("x-max-length", 2, "x-overflow", "reject-publish");
        channel.queueDelete(QUEUE);
        channel.queueDeclare(QUEUE, /* durable= */ true, /* exclusive= */ false, /* autoDelete= */ false, twoAtMost);

        var outcomes = sendAll(open(10, PATIENT), Ledger.ids("order ", 4));

        assertThat(statuses(outcomes)).containsExactly(CONFIRMED, CONFIRMED, REFUSED, REFUSED);
        assertThat(lab.queues().drainTexts(QUEUE)).containsExactly("order 1", "order 2");
    }

    @Test
    void withNoAnswerTheOutcomeIsUnknownThoughTheMessageArrived() throws Exception {
        ConfirmedPublisher publisher = warmedUp(open(10, HASTY));
        link.swallowReplies();

        Wait.until("one is in the queue", () -> {
            assertThat(statuses(List.of(send(publisher, "order 1")))).containsExactly(UNKNOWN);
            return lab.queues().ready(QUEUE) > 0;
        });
        link.cut();
    }

    @Test
    void aFullWindowHoldsTheCallerUntilConfirmsMakeRoom() throws Exception {
        ConfirmedPublisher publisher = warmedUp(open(5, PATIENT));
        link.swallowReplies();
        List<CompletableFuture<Outcome>> accepted = new CopyOnWriteArrayList<>();

        Thread caller = new Thread(() -> Ledger.ids("order ", 8).forEach(id -> accepted.add(send(publisher, id))));
        caller.start();
        Wait.until("the window is full", () -> lab.queues().ready(QUEUE) >= 5 && accepted.size() >= 5);
        Thread.sleep(200);
        assertThat(accepted).hasSize(5);
        assertThat(lab.queues().ready(QUEUE)).isEqualTo(5);

        link.cut();
        caller.join();
        assertThat(statuses(accepted)).hasSize(8).containsOnly(CONFIRMED);
    }

    @Test
    void aCallerThatGetsNoRoomInTimeIsRefused() throws Exception {
        ConfirmedPublisher publisher = open(1, HASTY);
        CompletableFuture<Boolean> letGo = new CompletableFuture<>();
        lab.closeLater(() -> letGo.complete(true));
        link.takeDown();
        Thread caller = Thread.currentThread();
        Runnable getStuck = () -> {
            if (!Thread.currentThread().equals(caller)) {
                letGo.join();
            }
        };
        Wait.until(
                "a callback keeps the only place",
                () -> !send(publisher, "order 1").thenRun(getStuck).isDone());

        Outcome outcome = send(publisher, "order 2").join();

        assertThat(outcome.status()).isEqualTo(REFUSED);
        assertThat(outcome.reason()).contains("the window stayed full");
    }

    @Test
    void anInterruptedCallerIsRefusedAndStaysInterrupted() {
        ConfirmedPublisher publisher = open(1, PATIENT);

        Thread.currentThread().interrupt();
        Outcome outcome = send(publisher, "order 1").join();

        assertThat(Thread.interrupted()).isTrue();
        assertThat(outcome).isEqualTo(new Outcome(REFUSED, "not sent: the thread was interrupted"));
    }

    @Test
    void manyThreadsShareOnePublisherAndEachKeepsItsOrder() throws Exception {
        ConfirmedPublisher publisher = open(50, PATIENT);
        List<String> tills = Ledger.ids("till ", 8);

        var running = tills.stream()
                .map(till -> inThread(() -> sendAll(publisher, Ledger.ids(till + " order ", 250))))
                .toList();

        for (var till : running) {
            assertThat(statuses(till.get())).containsOnly(CONFIRMED);
        }
        List<String> arrived = idsInTheQueue();
        for (String till : tills) {
            assertThat(arrived).filteredOn(id -> id.startsWith(till)).isEqualTo(Ledger.ids(till + " order ", 250));
        }
    }

    @Test
    void reconnectsToAnotherAddressAndResendsInOrderWithTheSameIds() throws Exception {
        Link other = lab.link();
        Broker both = Broker.at(lab.url(link.port(), other.port()));
        other.takeDown();
        ConfirmedPublisher publisher = warmedUp(lab.closeLater(new ConfirmedPublisher(both, NAME)));
        link.swallowReplies();
        List<CompletableFuture<Outcome>> outcomes = new ArrayList<>();
        for (int i = 0; i < 20; i++) {
            outcomes.add(publisher.publish("", QUEUE, new AMQP.BasicProperties(), new byte[0])); // random ids
        }
        Wait.until("all have arrived, unconfirmed", () -> lab.queues().ready(QUEUE) == 20);
        List<String> expected = new ArrayList<>(idsInTheQueue());

        link.takeDown();
        outcomes.add(send(publisher, "sent during the outage"));
        expected.add("sent during the outage");
        other.restore();

        assertThat(statuses(outcomes)).containsOnly(CONFIRMED);
        assertThat(idsInTheQueue()).isEqualTo(expected);
    }

    @Test
    void aReconnectDoesNotStartWithTheAddressThatJustFailed() throws Exception {
        Link other = lab.link();
        Broker both = Broker.at(lab.url(link.port(), other.port()));
        ConfirmedPublisher publisher = warmedUp(lab.closeLater(new ConfirmedPublisher(both, NAME)));

        link.cut();
        other.cut();

        send(publisher, "order 1").join().orThrow();
        assertThat(List.of(link, other)).map(Link::connections).containsExactly(1, 1);
    }

    @Test
    void aCutIsNoticedEvenWhileTheSocketIsFull() throws Exception {
        ConfirmedPublisher publisher = warmedUp(open(10, PATIENT));
        lab.node().freeze();
        link.delay(Duration.ofSeconds(2)); // the link, too, soon stops reading
        List<CompletableFuture<Outcome>> outcomes = new ArrayList<>();
        for (String id : Ledger.ids("catalogue ", 10)) {
            outcomes.add(publisher.publish("", QUEUE, id, new byte[10 << 20]));
        }
        Thread.sleep(300);
        assertThat(outcomes).noneMatch(CompletableFuture::isDone);

        link.delay(Duration.ZERO);
        link.cut();
        lab.node().thaw();

        assertThat(statuses(outcomes)).containsOnly(CONFIRMED);
    }

    @Test
    void aSilentBrokerIsNoticedEvenWhileAWriteIsStuck() throws Exception {
        Broker impatient = Broker.at(lab.url(link.port()) + "?heartbeat=1");
        ConfirmedPublisher publisher = warmedUp(lab.closeLater(new ConfirmedPublisher(impatient, NAME, 20, PATIENT)));
        int before = link.connections();
        lab.node().freeze();
        byte[] body = new byte[10 << 20];

        var outcomes = Ledger.ids("catalogue ", 15).stream()
                .map(id -> publisher.publish("", "nowhere", id, body))
                .toList();

        Wait.until("it tries a new connection", () -> link.connections() > before);
        lab.node().thaw();
        assertThat(statuses(outcomes)).containsOnly(UNROUTABLE);
    }

    @Test
    void aMissingExchangeIsRefusedAndItsNeighboursAreConfirmed() throws Exception {
        Outcome outcome = amongNeighbours(publisher -> publisher.publish("missing", "", "bad", new byte[0]));

        assertThat(outcome.reason()).contains("no exchange 'missing'");
    }

    @Test
    void anOversizedMessageIsRefusedAndItsNeighboursAreConfirmed() throws Exception {
        Outcome outcome = amongNeighbours(publisher -> publisher.publish("", QUEUE, "bad", new byte[(16 << 20) + 1]));

        assertThat(outcome.reason()).contains("larger than");
    }

    @Test
    void aMessageThatClosesTheConnectionIsRefusedAndItsNeighboursAreConfirmed() throws Exception {
        var notANumber = new AMQP.BasicProperties.Builder().headers(Map.of("weight", Double.NaN));

        amongNeighbours(publisher -> publisher.publish("", QUEUE, notANumber.build(), new byte[0]));
    }

    @Test
    void aRunOfSuchMessagesDoesNotUseUpTheTimeOfThoseBehindIt() {
        ConfirmedPublisher publisher = open(100, Duration.ofSeconds(30));
        var notANumber = new AMQP.BasicProperties.Builder().headers(Map.of("weight", Double.NaN));

        var bad = Stream.generate(() -> publisher.publish("", QUEUE, notANumber.build(), new byte[0]))
                .limit(25)
                .toList();
        var good = send(publisher, "order 1");

        assertThat(statuses(bad)).containsOnly(REFUSED);
        assertThat(good.join().status()).isEqualTo(CONFIRMED);
    }

    @Test
    void anErrorWhileSendingCostsOnlyItsMessage() throws Exception {
        for (Error error : List.of(new StackOverflowError(), new OutOfMemoryError("no room to encode it"))) {
            List<Object> failing = new ArrayList<>(List.of("item")) {
                @Override
                public Iterator<Object> iterator() {
                    throw error;
                }
            };
            var properties = new AMQP.BasicProperties.Builder().headers(Map.of("items", failing));

            Outcome outcome =
                    amongNeighbours(publisher -> publisher.publish("", QUEUE, properties.build(), new byte[0]));

            assertThat(outcome.reason()).contains(error.getClass().getSimpleName());
        }
    }

    @Test
    void aMessageThatCannotBeEncodedIsRefusedAndItsNeighboursAreSentOnce() throws Exception {
        ConfirmedPublisher publisher = open(10, PATIENT);
        var oddHeader = new AMQP.BasicProperties.Builder().headers(Map.of("when", Duration.ZERO));
        var hugeHeader = new AMQP.BasicProperties.Builder().headers(Map.of("note", "x".repeat(200_000)));

        var outcomes = List.of(
                send(publisher, "order 1"),
                publisher.publish("", QUEUE, oddHeader.build(), new byte[0]),
                send(publisher, "order 2"),
                publisher.publish("", QUEUE, hugeHeader.build(), new byte[0]),
                publisher.publish("", "k".repeat(256), "long key", new byte[0]),
                publisher.publish("", "nowhere", "unroutable", new byte[0]),
                send(publisher, "order 3"));

        assertThat(statuses(outcomes))
                .containsExactly(CONFIRMED, REFUSED, CONFIRMED, REFUSED, REFUSED, UNROUTABLE, CONFIRMED);
        assertThat(lab.queues().drainTexts(QUEUE)).isEqualTo(Ledger.ids("order ", 3));
    }

    @Test
    void underAMemoryAlarmOutcomesNameItCloseReturnsAndLaterMessagesAreConfirmed() throws Exception {
        ConfirmedPublisher patient = open(10, PATIENT);
        ConfirmedPublisher hasty = open(10, HASTY);
        ConfirmedPublisher closing = open(10, HASTY);
        lab.node().raiseMemoryAlarm();
        for (ConfirmedPublisher publisher : List.of(hasty, closing)) {
            Wait.untilAsserted(() -> assertThat(send(publisher, "probe").join())
                    .isEqualTo(new Outcome(UNKNOWN, "an alarm blocks publishing: low on memory")));
        }

        var held = send(patient, "held");
        var bulky = Stream.generate(() -> closing.publish("", QUEUE, "bulky", new byte[10 << 20]))
                .limit(10)
                .toList();
        closing.close();
        assertThat(bulky).allMatch(outcome -> outcome.isDone() && outcome.join().status() == UNKNOWN);
        assertThat(held).isNotDone();

        lab.node().clearMemoryAlarm();
        assertThat(statuses(List.of(held))).containsExactly(CONFIRMED);
        Wait.until(
                "the same publisher works again",
                () -> send(hasty, "later").join().isConfirmed());
    }

    @Test
    void closeWaitsForConfirmsEvenWhenInterruptedAndLeavesNoThread() throws Exception {
        ConfirmedPublisher publisher = open(1_000, PATIENT);
        Wait.untilAsserted(() -> assertThat(itsThreads()).hasSize(2));
        link.delay(Duration.ofMillis(100));
        var outcomes = sendAll(publisher, Ledger.ids("order ", 500));

        Thread.currentThread().interrupt();
        publisher.close();

        assertThat(Thread.interrupted()).isTrue();
        assertThat(outcomes)
                .allMatch(outcome -> outcome.isDone() && outcome.join().isConfirmed());
        assertThat(lab.queues().ready(QUEUE)).isEqualTo(500);
        assertThat(send(publisher, "late"))
                .isCompletedWithValue(new Outcome(REFUSED, "not sent: the publisher is closed"));
        Wait.until("its threads have ended", () -> itsThreads().isEmpty());
    }

    @Test
    void closeDuringAnOutageReportsWhatIsLeftAsUnknown() {
        ConfirmedPublisher publisher = open(10, HASTY);
        link.takeDown();
        Wait.until(
                "it has noticed", () -> send(publisher, "probe").join().reason().startsWith("no connection to"));
        var outcomes = sendAll(publisher, Ledger.ids("order ", 10));

        publisher.close();

        assertThat(outcomes)
                .allMatch(outcome -> outcome.isDone() && outcome.join().status() == UNKNOWN);
        Wait.until("its threads have ended", () -> itsThreads().isEmpty());
    }

    @Test
    void aCloseThatRacesWithPublishersLeavesNoFuturePending() throws Exception {
        for (int round = 0; round < 10; round++) {
            ConfirmedPublisher publisher = open(20, PATIENT);
            List<CompletableFuture<Outcome>> outcomes = new CopyOnWriteArrayList<>();
            var tills = Stream.generate(() -> inThread(() -> {
                        Ledger.ids("order ", 100).forEach(id -> outcomes.add(send(publisher, id)));
                        return true;
                    }))
                    .limit(4)
                    .toList();
            Wait.until("they are under way", () -> outcomes.size() > 30);

            publisher.close();

            assertThat(List.copyOf(outcomes)).allMatch(CompletableFuture::isDone);
            for (var till : tills) {
                till.get();
            }
            assertThat(statuses(outcomes))
                    .doesNotContain(UNKNOWN)
                    .filteredOn(CONFIRMED::equals)
                    .hasSize(channel.queuePurge(QUEUE).getMessageCount());
        }
    }

    @Test
    void aCallbackMayPublishMoreThanTheWindowHoldsAndMayClose() throws Exception {
        ConfirmedPublisher publisher = warmedUp(open(1, PATIENT));
        link.swallowReplies(); // so that the callback is in place before the confirm

        var followUps = send(publisher, "order").thenApply(outcome -> {
            var parcels = sendAll(publisher, Ledger.ids("parcel ", 5));
            publisher.close();
            return parcels;
        });
        link.cut();

        Wait.until("the callback has run", followUps::isDone);
        assertThat(statuses(followUps.join())).containsOnly(CONFIRMED);
        assertThat(lab.queues().drainTexts(QUEUE)).containsSequence(Ledger.ids("parcel ", 5));
        Wait.until("its threads have ended", () -> itsThreads().isEmpty());
    }

    @Test
    void aFirstConnectionThatFailsIsExplainedAndLeavesNoThread() {
        Broker wrongVirtualHost = Broker.at(lab.url() + "-missing");

        assertThatThrownBy(() -> new ConfirmedPublisher(wrongVirtualHost, NAME))
                .isInstanceOf(Problem.class)
                .hasMessageContaining("no virtual host");
        assertThatThrownBy(() -> open(0, PATIENT)).isInstanceOf(IllegalArgumentException.class);
        assertThatThrownBy(() -> open(1, Duration.ZERO)).isInstanceOf(IllegalArgumentException.class);
        Wait.until("its threads have ended", () -> itsThreads().isEmpty());
    }

    @Test
    void aHundredThousandMessagesThroughTwentyCutConnectionsAreAllConfirmedAndAllInTheQueue() throws Exception {
        ConfirmedPublisher publisher = open(1_000, PATIENT);
        Ledger ledger = new Ledger("orders");
        List<CompletableFuture<Outcome>> outcomes = new ArrayList<>();

        for (String id : Ledger.ids("order ", 100_000)) {
            ledger.sent(id);
            outcomes.add(send(publisher, id));
            if (outcomes.size() % 5_000 == 2_500) {
                link.cut(); // the window cannot pass 5,000 messages without a new connection, so each cut hits one
            }
        }

        assertThat(statuses(outcomes)).containsOnly(CONFIRMED);
        assertThat(link.connections()).isGreaterThanOrEqualTo(21);
        ledger.applied(idsInTheQueue());
        assertThat(ledger.lost()).isEmpty();
        assertThat(ledger.reordered()).isEmpty();
        assertThat(ledger.distinctCount()).isEqualTo(100_000);
    }

    /** Publishes something bad in the middle of a burst, and expects it alone to be refused. */
    private Outcome amongNeighbours(Function<ConfirmedPublisher, CompletableFuture<Outcome>> publishBad)
            throws Exception {
        ConfirmedPublisher publisher = open(1_000, PATIENT);
        List<String> ids = Ledger.ids("order ", 100);
        Function<String, CompletableFuture<Outcome>> sendLarge =
                id -> publisher.publish("", QUEUE, id, new byte[50_000]);

        var before = ids.subList(0, 50).stream().map(sendLarge).toList();
        var bad = publishBad.apply(publisher);
        var after = ids.subList(50, 100).stream().map(sendLarge).toList();

        assertThat(statuses(List.of(bad))).containsExactly(REFUSED);
        assertThat(statuses(before)).containsOnly(CONFIRMED);
        assertThat(statuses(after)).containsOnly(CONFIRMED);
        List<String> arrived = idsInTheQueue();
        assertThat(arrived.stream().distinct()).isEqualTo(ids);
        assertThat(arrived).as("none is resent more than once").hasSizeLessThanOrEqualTo(200);
        return bad.join();
    }

    private ConfirmedPublisher open(int window, Duration timeout) {
        return lab.closeLater(new ConfirmedPublisher(Broker.at(lab.url(link.port())), NAME, window, timeout));
    }

    /** Its channel is open, so a fault that comes next hits messages and not the set-up. */
    private static ConfirmedPublisher warmedUp(ConfirmedPublisher publisher) {
        Wait.until(
                "the broker answers",
                () -> publisher
                                .publish("", "nowhere", "warm-up", new byte[0])
                                .join()
                                .status()
                        == UNROUTABLE);
        return publisher;
    }

    private static CompletableFuture<Outcome> send(ConfirmedPublisher publisher, String id) {
        return publisher.publish("", QUEUE, id, id.getBytes(UTF_8));
    }

    private static List<CompletableFuture<Outcome>> sendAll(ConfirmedPublisher publisher, List<String> ids) {
        return ids.stream().map(id -> send(publisher, id)).toList();
    }

    private static List<Outcome.Status> statuses(List<CompletableFuture<Outcome>> outcomes) {
        Wait.until("every future is complete", () -> outcomes.stream().allMatch(CompletableFuture::isDone));
        return outcomes.stream().map(outcome -> outcome.join().status()).toList();
    }

    private List<String> idsInTheQueue() throws Exception {
        int count = lab.queues().ready(QUEUE);
        BlockingQueue<String> ids = new LinkedBlockingQueue<>();
        String tag = channel.basicConsume(
                QUEUE,
                /* autoAck= */ true,
                (consumer, delivery) -> ids.add(delivery.getProperties().getMessageId()),
                consumer -> {});
        Wait.until("the queue is read", () -> ids.size() >= count);
        channel.basicCancel(tag);
        return List.copyOf(ids);
    }

    private static List<Thread> itsThreads() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith(NAME))
                .toList();
    }

    private static <T> FutureTask<T> inThread(Callable<T> job) {
        FutureTask<T> task = new FutureTask<>(job);
        new Thread(task).start();
        return task;
    }
}
