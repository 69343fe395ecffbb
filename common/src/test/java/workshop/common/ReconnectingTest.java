package workshop.common;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.Delivery;
import com.rabbitmq.client.NoOpMetricsCollector;
import com.rabbitmq.http.client.domain.UserPermissions;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import workshop.lab.Child;
import workshop.lab.LabTest;
import workshop.lab.Ledger;
import workshop.lab.Link;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

/** A consumer whose connection, channel or store goes away. */
@LabTest
class ReconnectingTest {
    private static final String QUEUE = Sample.QUEUE;

    private final List<String> done = new CopyOnWriteArrayList<>();
    private Sandbox lab;
    private Link link;
    private Connection connection;
    private Channel channel;

    @BeforeEach
    void connect(Sandbox sandbox) throws Exception {
        lab = sandbox;
        link = lab.link();
        connection = lab.closeLater(Broker.at(lab.url(link.port())).connectConsumer("consumer"));
        channel = Sample.declare(connection.createChannel());
    }

    @Test
    void deliveriesThatTheBrokerTookBackAreNotHandled() throws Exception {
        lab.queues().publish("", QUEUE, Ledger.ids("order ", 20));
        CompletableFuture<Long> inHand = new CompletableFuture<>();
        CompletableFuture<Boolean> recovered = new CompletableFuture<>();
        Subscription subscription = consume(new Subscription(channel, QUEUE, (tag, delivery) -> {
            inHand.complete(delivery.getEnvelope().getDeliveryTag());
            recovered.join();
            finish(delivery);
        }));
        assertThat(subscription.holds(inHand.join())).isTrue();
        channel.queueDeclarePassive(QUEUE); // its answer comes behind the deliveries

        link.cut();
        Wait.until(
                "it is back",
                () -> link.connections() == 2
                        && channel.isOpen()
                        && lab.queues().consumers(QUEUE) == 1);
        assertThat(subscription.holds(inHand.join())).isFalse();
        recovered.complete(true);
        lab.queues().publish("", QUEUE, List.of("last"));

        Wait.until("the last is done", () -> done.contains("last"));
        assertThat(done).hasSize(22).containsAll(Ledger.ids("order ", 20)); // only the one in hand is done twice
    }

    @Test
    void aSubscriptionClosedDuringAReconnectDoesNotComeBack() throws Exception {
        Subscription subscription = consume(new Subscription(channel, QUEUE, (tag, delivery) -> finish(delivery)));
        link.takeDown();
        Wait.until("it has noticed", () -> !channel.isOpen());

        subscription.close();
        link.restore();

        Wait.until("the channel is back", channel::isOpen);
        lab.queues().publish("", QUEUE, List.of("not for it"));
        Thread.sleep(500);
        assertThat(subscription.ended()).isCompleted();
        assertThat(done).isEmpty();
        assertThat(lab.queues().consumers(QUEUE)).isZero();
    }

    @Test
    void anExclusiveQueueThatIsStillLockedIsTakenOnceItIsFree() throws Exception {
        channel.queueDeclare("mine", false, /* exclusive= */ true, false, Map.of());
        Subscription subscription = new Subscription(channel, "mine", (tag, delivery) -> finish(delivery));
        channel.basicConsume("mine", false, subscription);
        AtomicBoolean refused = new AtomicBoolean();
        channel.addShutdownListener(signal -> refused.set(!signal.isHardError()));
        link.takeDown();
        Channel oldConnection = lab.channel(); // as one whose death the broker has not noticed
        Wait.until("the broker lets go", () -> lab.management().getQueue(lab.vhost(), "mine") == null);
        oldConnection.queueDeclare("mine", false, /* exclusive= */ true, false, Map.of());

        link.restore();
        Wait.until("it is refused", refused::get);
        oldConnection.getConnection().close();

        Wait.until("it consumes again", () -> {
            lab.queues().publish("", "mine", List.of("hello"));
            return !done.isEmpty();
        });
        assertThat(subscription.ended()).isNotDone();
    }

    @Test
    void anOutageIsWaitedOutEvenPastTheConsumerTimeout() throws Exception {
        // From RabbitMQ 4.3, only a quorum queue has this timeout.
        lab.queues().policy("impatient", "slow", Map.of("consumer-timeout", 500));
        channel.queueDeclare("slow", true, false, false, Map.of("x-queue-type", "quorum"));
        lab.queues().publish("", "slow", List.of("order 1", "order 2"));
        AtomicInteger attempts = new AtomicInteger();
        AtomicBoolean down = new AtomicBoolean(true);
        Subscription subscription = new Subscription(channel, "slow", IOException.class::isInstance, (tag, got) -> {
            attempts.incrementAndGet();
            if (down.get()) {
                throw new IOException("the store is down");
            }
            finish(got);
        });
        channel.basicConsume("slow", false, subscription);

        Wait.until(
                "the broker has taken both back",
                () -> !channel.isOpen() && lab.queues().ready("slow") == 2);
        assertThat(attempts.get()).as("it backs off").isBetween(2, 40);
        down.set(false);

        Wait.until("both are done", () -> done.containsAll(List.of("order 1", "order 2")));
        assertThat(subscription.ended()).isNotDone();
    }

    @Test
    void aCancelEndsTheSubscriptionOnlyIfItsQueueIsGone() throws Exception {
        lab.queues().publish("", QUEUE, Ledger.ids("order ", 3));
        CompletableFuture<Long> inHand = new CompletableFuture<>();
        CompletableFuture<Boolean> takenBack = new CompletableFuture<>();
        lab.closeLater(() -> takenBack.complete(true));
        Subscription subscription = consume(new Subscription(channel, QUEUE, (tag, delivery) -> {
            inHand.complete(delivery.getEnvelope().getDeliveryTag());
            takenBack.join();
            finish(delivery);
        }));
        inHand.join();

        lab.node().cancelConsumers(lab.vhost());

        Wait.until("it knows that, in the middle of its work", () -> !subscription.holds(inHand.join()));
        takenBack.complete(true);
        Wait.until("it has subscribed again", () -> done.contains("order 3"));
        assertThat(done).containsExactly("order 1", "order 1", "order 2", "order 3");
        assertThat(subscription.ended()).isNotDone();

        lab.queues().channel().queueDelete(QUEUE);

        Wait.until("it has ended", subscription.ended()::isDone);
        assertThatThrownBy(subscription.ended()::join).hasMessageContaining("no queue '" + QUEUE + "'");
    }

    @Test
    void aMessageWhoseHeadersOutgrewTheFrameIsStillDelivered() throws Exception {
        Map<String, Object> deadLetters = Map.of("x-dead-letter-exchange", "", "x-dead-letter-routing-key", QUEUE);
        channel.queueDeclare("waiting", true, false, false, deadLetters);
        var nearlyFull = new AMQP.BasicProperties.Builder().headers(Map.of("note", "x".repeat(131_000)));
        channel.basicPublish("", "waiting", nearlyFull.expiration("0").build(), new byte[] {'!'});

        consume(new Subscription(channel, QUEUE, (tag, delivery) -> finish(delivery)));

        Wait.until("it is done", () -> done.contains("!"));
        assertThat(link.connections()).isEqualTo(1);
    }

    @Test
    void headersThatTheClientCannotParseArriveAsBytesBesideTheOtherProperties() throws Exception {
        Map<String, Object> nested = Map.of("core", "still here");
        for (int depth = 0; depth < 40; depth++) {
            nested = Map.of("shell", nested);
        }
        var properties = new AMQP.BasicProperties.Builder()
                .contentType("text/plain")
                .headers(nested)
                .messageId("1");
        lab.channel().basicPublish("", QUEUE, properties.build(), new byte[0]);
        CompletableFuture<AMQP.BasicProperties> arrived = new CompletableFuture<>();

        consume(new Subscription(channel, QUEUE, (tag, delivery) -> arrived.complete(delivery.getProperties())));

        Wait.until("it has arrived", arrived::isDone);
        assertThat(arrived.join().getContentType() + " " + arrived.join().getMessageId())
                .isEqualTo("text/plain 1");
        assertThat(new String((byte[]) arrived.join().getHeaders().get("unreadable-headers"), ISO_8859_1))
                .contains("still here");
    }

    @Test
    void aConnectionThatIsLostRightAfterItsLogInIsRecoveredToo() throws Exception {
        ConnectionFactory factory = Broker.at(lab.url(link.port())).factory();
        factory.setAutomaticRecoveryEnabled(true);
        AtomicInteger logIns = new AtomicInteger();
        factory.setMetricsCollector(new NoOpMetricsCollector() {
            @Override
            public void newConnection(Connection fresh) {
                if (logIns.incrementAndGet() == 2) {
                    link.cut();
                    Wait.upTo(Duration.ofMillis(300), () -> !fresh.isOpen());
                }
            }
        });
        Channel recovering = lab.closeLater(factory.newConnection()).createChannel();

        link.cut();

        Wait.until("the third connection is in use", () -> logIns.get() == 3 && recovering.isOpen());
    }

    @Test
    void consumersThatWaitOutAnOutageHoldUpNoOtherAndCloseCleanly() throws Exception {
        int cores = Runtime.getRuntime().availableProcessors();
        lab.queues().publish("", QUEUE, Ledger.ids("order ", cores));
        Set<String> waiting = ConcurrentHashMap.newKeySet();
        List<Subscription> stuck = new ArrayList<>();
        for (int i = 0; i < cores; i++) {
            Channel own = connection.createChannel();
            own.basicQos(1);
            stuck.add(new Subscription(own, QUEUE, IOException.class::isInstance, (tag, delivery) -> {
                waiting.add(tag);
                throw new IOException("the store is down");
            }));
            own.basicConsume(QUEUE, false, stuck.get(i));
        }
        Wait.until("each waits", () -> waiting.size() == cores);

        consume(new Subscription(channel, QUEUE, (tag, delivery) -> finish(delivery)));
        lab.queues().publish("", QUEUE, List.of("healthy"));
        Wait.until("the healthy consumer works", () -> done.contains("healthy"));

        for (Subscription subscription : stuck) {
            subscription.close();
        }
        Wait.until("they have handed theirs back", () -> done.containsAll(Ledger.ids("order ", cores)));
    }

    @Test
    void aSubscriptionWhoseChannelAnotherOneClosedEndsWithAFailure() throws Exception {
        Subscription neighbour = new Subscription(channel, "quiet", (tag, delivery) -> finish(delivery));
        channel.basicConsume(channel.queueDeclare().getQueue(), false, neighbour);
        consume(new Subscription(channel, QUEUE, (tag, delivery) -> Text.of(new byte[] {-1})));

        lab.queues().publish("", QUEUE, List.of("poison"));

        Wait.until("it has ended", neighbour.ended()::isDone);
        assertThat(neighbour.ended()).isCompletedExceptionally();
    }

    @Test
    void withAutoAckACloseFromTheCallbackDropsNothing() throws Exception {
        lab.queues().publish("", QUEUE, Ledger.ids("order ", 3));
        CompletableFuture<Subscription> self = new CompletableFuture<>();
        Subscription subscription = new Subscription(channel, (tag, delivery) -> {
            if (done.isEmpty()) {
                self.join().close();
                LockSupport.parkNanos(Duration.ofMillis(3_300).toNanos()); // past the time to hand deliveries back
            }
            done.add(Text.of(delivery.getBody()));
        });
        channel.basicConsume(QUEUE, /* autoAck= */ true, subscription);
        channel.queueDeclarePassive(QUEUE); // its answer comes behind the deliveries
        self.complete(subscription);

        subscription.ended().join();

        assertThat(done).isEqualTo(Ledger.ids("order ", 3));
    }

    @Test
    void aChangedPasswordEndsTheProgramWithTheReason() {
        Child consumer = consumerAs("ann");

        lab.management().updateUser("ann", "another".toCharArray(), List.of());
        link.cut();

        assertThat(consumer.awaitExit()).isEqualTo(1);
        assertThat(consumer.output()).contains("refused the user 'ann'").doesNotContain("s3cret", "\tat ");
    }

    @Test
    void aReconnectThatKeepsFailingSaysWhyAndGoesOnOnceThatIsMended() throws Exception {
        Child consumer = consumerAs("bob");

        lab.management().clearPermissions(lab.vhost(), "bob");
        link.cut();

        consumer.awaitLine("refused for user 'bob'");
        lab.management().updatePermissions(lab.vhost(), "bob", UserPermissions.FULL);
        lab.queues().publish("", QUEUE, List.of("order 1"));
        consumer.awaitLine("Done order 1");
    }

    @Test
    void aQueueThatIsDownIsAskedAgainWithBackOff() throws Exception {
        channel.queueDeclare("down", true, false, false, Map.of("x-queue-type", "quorum"));
        channel.basicConsume("down", false, new Subscription(channel, "down", (tag, delivery) -> finish(delivery)));
        onTheProcessOf("down", "ra:stop_server(quorum_queues, Server)");

        link.cut();
        Wait.until("the broker has hung up on it", () -> link.connections() >= 3);
        int before = link.connections();
        Thread.sleep(1_000);
        assertThat(link.connections()).isLessThanOrEqualTo(before + 3);

        onTheProcessOf("down", "ra:restart_server(quorum_queues, Server)");
        lab.queues().publish("", "down", List.of("order 1"));
        Wait.until("it consumes again", () -> done.contains("order 1"));
    }

    /** So it is for a queue that a broker forgot, killed in the queue's first second: the subscription gets no answer. */
    @Test
    void aConsumerThatCannotSubscribeAgainKeepsSayingSo() {
        Map<String, String> throughTheLink = Map.of("RABBITMQ_URL", lab.url(link.port()));
        Child consumer =
                lab.launch("consumer", throughTheLink, Sample.class, "consumer").awaitLine("Waiting");

        link.takeDown();

        consumer.awaitLine("Not consuming from " + QUEUE);
    }

    private void onTheProcessOf(String queue, String erlang) {
        String name = "rabbit_misc:r(<<\"" + lab.vhost() + "\">>, queue, <<\"" + queue + "\">>)";
        lab.node()
                .run(
                        "rabbitmqctl",
                        "eval",
                        "{ok, Q} = rabbit_amqqueue:lookup(" + name + "), Server = amqqueue:get_pid(Q), " + erlang
                                + ".");
    }

    private Child consumerAs(String user) {
        lab.management().createUser(user, "s3cret".toCharArray(), List.of());
        lab.management().updatePermissions(lab.vhost(), user, UserPermissions.FULL);
        String url = lab.url(link.port()).replace("guest:guest", user + ":s3cret");
        return lab.launch("consumer", Map.of("RABBITMQ_URL", url), Sample.class, "consumer")
                .awaitLine("Waiting");
    }

    private Subscription consume(Subscription subscription) throws IOException {
        channel.basicConsume(QUEUE, false, subscription);
        return subscription;
    }

    private void finish(Delivery delivery) throws IOException {
        done.add(Text.of(delivery.getBody()));
        channel.basicAck(delivery.getEnvelope().getDeliveryTag(), false);
    }
}
