package workshop.durability.publishing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import workshop.common.Broker;
import workshop.common.ConfirmedPublisher;
import workshop.common.Outcome;
import workshop.common.Outcome.Status;
import workshop.common.Problem;
import workshop.durability.Fixtures;
import workshop.durability.Order;
import workshop.durability.RecoveringFactory;
import workshop.durability.Shop;
import workshop.lab.Child;
import workshop.lab.LabTest;
import workshop.lab.Ledger;
import workshop.lab.Link;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

/** The producer's part: knowing whether the broker has a message. */
@LabTest
class PublishingTest {
    private final List<Order> orders = Order.samples(10);
    private final List<String> texts = Ledger.ids("order ", 10);
    private final Ledger ledger = new Ledger("orders");

    @BeforeEach
    void declare(Sandbox lab) throws Exception {
        Shop.declare(lab.channel());
    }

    @Test
    void aPlainPublishIsLostWithTheConnectionAndNothingThrows(Sandbox lab) throws Exception {
        Link link = lab.link();
        Channel channel = lab.factory(link.port()).newConnection().createChannel();

        link.swallowRequests();
        publishPlainly(channel);
        link.cut();

        ledger.applied(lab.queues().drainTexts(Shop.ORDERS));
        assertThat(ledger.lost()).isEqualTo(texts);
    }

    @Test
    void waitForConfirmsSaysTrueAfterARecoveryThatLostEverything(Sandbox lab) throws Exception {
        Link link = lab.link();
        RecoveringFactory factory = new RecoveringFactory(lab, link);
        Channel channel = factory.newConnection().createChannel();
        channel.confirmSelect();

        link.swallowRequests();
        publishPlainly(channel);
        link.cut();
        Wait.until("the client has recovered", () -> factory.recoveries() > 0);

        assertThat(channel.waitForConfirms(30_000)).isTrue();
        assertThat(channel.getNextPublishSeqNo()).isEqualTo(1);
        ledger.applied(lab.queues().drainTexts(Shop.ORDERS));
        assertThat(ledger.lost()).isEqualTo(texts);
    }

    @Test
    void confirmedPublisherResendsWhatTheConnectionLost(Sandbox lab) throws Exception {
        Link link = lab.link();
        ConfirmedPublisher publisher = lab.closeLater(new ConfirmedPublisher(Broker.at(lab.url(link.port())), "test"));
        Producer.publish(publisher, Shop.ORDERS, orders.get(0)).join().orThrow();

        link.swallowRequests();
        List<CompletableFuture<Outcome>> outcomes = orders.stream()
                .skip(1)
                .map(order -> Producer.publish(publisher, Shop.ORDERS, order))
                .toList();
        Thread.sleep(100);
        assertThat(outcomes).noneMatch(CompletableFuture::isDone);
        link.cut();

        assertThat(outcomes).allMatch(outcome -> outcome.join().isConfirmed());
        assertThat(lab.queues().drain(Shop.ORDERS))
                .map(message -> Order.received(message.getProps().getMessageId(), message.getBody()))
                .isEqualTo(orders);
    }

    @Test
    void eachSenderReturnsOnlyWhenTheOrdersAreInTheQueue(Sandbox lab) throws Exception {
        Link link = lab.link();
        List<Sender> senders = senders(lab, link);
        link.delay(Duration.ofMillis(60)); // so that looking at the queue would overtake a sender that did not wait

        for (Sender sender : senders) {
            sender.send(orders);
            assertThat(lab.queues().ready(Shop.ORDERS)).isEqualTo(10);
            assertThat(lab.queues().drainTexts(Shop.ORDERS)).isEqualTo(texts);
        }
    }

    @Test
    void anUnroutableMessageIsConfirmedButEachSenderNoticesItsReturn(Sandbox lab) throws Exception {
        Channel channel = lab.channel();
        channel.queueUnbind(Shop.ORDERS, Shop.EXCHANGE, Shop.ORDERS);
        channel.confirmSelect();

        publishPlainly(channel);
        assertThat(channel.waitForConfirms(30_000)).isTrue();
        ledger.applied(lab.queues().drainTexts(Shop.ORDERS));
        assertThat(ledger.lost()).isEqualTo(texts);

        for (Sender sender : senders(lab, lab.link())) {
            assertThatThrownBy(() -> sender.send(orders)).hasMessageContaining("no queue");
        }
    }

    @Test
    void aFullQueueDropsItsOldestMessagesUnlessToldToNack(Sandbox lab) throws Exception {
        Channel channel = lab.channel();
        channel.queueDeclare(
                "lesson05.short",
                /* durable= */ true,
                /* exclusive= */ false,
                /* autoDelete= */ false,
                Map.of("x-max-length", 4));
        Ledger dropping = Fixtures.send(lab, "lesson05.short", 10);
        dropping.applied(lab.queues().drainTexts("lesson05.short"));
        assertThat(dropping.lostAfterConfirm()).isEqualTo(texts.subList(0, 6));

        Fixtures.limitOrders(lab, 4);

        for (Sender sender : senders(lab, lab.link())) {
            assertThatThrownBy(() -> sender.send(orders)).isInstanceOfAny(IOException.class, Problem.class);
        }
        assertThat(lab.queues().drainTexts(Shop.ORDERS)).isEqualTo(texts.subList(0, 4));
    }

    @Test
    void aFullQuorumQueueOvershootsAndThenTheProducerReportsEachRefusal(Sandbox lab) throws Exception {
        lab.queues().policy("full", Shop.ORDERS, Map.of("max-length", 4, "overflow", "reject-publish"));
        ConfirmedPublisher publisher = lab.closeLater(new ConfirmedPublisher(Broker.at(lab.url()), "test"));
        Wait.until(
                "the queue refuses",
                () -> Producer.publish(publisher, Shop.ORDERS, Order.of("filler"))
                                .join()
                                .status()
                        == Status.REFUSED);
        assertThat(lab.queues().ready(Shop.ORDERS)).isGreaterThan(4);

        Child producer = lab.launch("producer", Producer.class, "3");

        assertThat(producer.awaitExit()).isEqualTo(1);
        assertThat(producer.count("REFUSED: order")).isEqualTo(3);
        assertThat(producer.output()).contains("Only 0 of 3 orders were confirmed");
    }

    @Test
    void aRollbackSendsNothingAndACommitSendsAll(Sandbox lab) throws Exception {
        Sender sender = Sender.transactional(lab.channel(), Shop.ORDERS);
        Iterable<Order> oneIsBad = () -> Stream.of("1", "2", "three")
                .map(n -> Order.of("draft " + Integer.parseInt(n)))
                .iterator();

        assertThatThrownBy(() -> sender.send(oneIsBad)).isInstanceOf(NumberFormatException.class);
        sender.send(orders);

        assertThat(lab.queues().drainTexts(Shop.ORDERS)).isEqualTo(texts);
    }

    @Test
    void aFailedCommitCanLeavePartOfTheTransactionInTheQueue(Sandbox lab) throws Exception {
        Fixtures.limitOrders(lab, 4);
        Sender sender = Sender.transactional(lab.channel(), Shop.ORDERS);

        assertThatThrownBy(() -> sender.send(orders)).rootCause().hasMessageContaining("partial tx completion");

        assertThat(lab.queues().drainTexts(Shop.ORDERS)).isEqualTo(texts.subList(0, 4));
    }

    @Test
    void aCommitSucceedsThoughAFullQuorumQueueDropsItsMessage(Sandbox lab) throws Exception {
        Fixtures.declare(
                lab, "full", Map.of("x-queue-type", "quorum", "x-max-length", 1, "x-overflow", "reject-publish"));
        Channel channel = lab.channel();
        channel.txSelect();
        int committed = 0;

        while (committed <= lab.queues().ready("full") + 10) {
            assertThat(committed).as("commits, all of which the queue took").isLessThan(1_000);
            channel.basicPublish("", "full", /* mandatory= */ true, null, new byte[1]);
            channel.txCommit();
            committed++;
        }

        assertThat(lab.queues().drain("full")).hasSizeLessThan(committed);
    }

    @Test
    void transactionsAndConfirmsCannotShareAChannel(Sandbox lab) throws Exception {
        Channel channel = lab.channel();
        Sender.confirming(channel, Shop.ORDERS);

        assertThatThrownBy(() -> Sender.transactional(channel, Shop.ORDERS))
                .rootCause()
                .hasMessageContaining("cannot switch from confirm to tx mode");
    }

    private void publishPlainly(Channel channel) throws IOException {
        for (Order order : orders) {
            channel.basicPublish(Shop.EXCHANGE, Shop.ORDERS, order.properties(), order.body());
            ledger.sent(order.text());
        }
    }

    private static List<Sender> senders(Sandbox lab, Link link) throws Exception {
        Broker broker = Broker.at(lab.url(link.port()));
        Connection connection = lab.closeLater(broker.connectPublisher("test"));
        return List.of(
                Sender.transactional(connection.createChannel(), Shop.ORDERS),
                Sender.confirming(connection.createChannel(), Shop.ORDERS),
                Sender.asynchronous(lab.closeLater(new ConfirmedPublisher(broker, "test")), Shop.ORDERS));
    }
}
