package workshop.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;

import com.rabbitmq.client.Channel;
import com.rabbitmq.http.client.HttpClientException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import workshop.common.Broker;
import workshop.common.ConfirmedPublisher;
import workshop.common.Outcome;
import workshop.common.Subscription;
import workshop.lab.Ledger;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.lab.server.Node;

/** One outage in stages. Each nested class adds a fault to those around it, and its tests look at the result. */
@TestInstance(PER_CLASS)
@Timeout(value = 180, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class OutageTest {
    private static final String CLASSIC = "lesson08.classic";
    private static final String TWO_COPIES = "lesson08.two-copies";
    private static final String THREE_COPIES = "lesson08.three-copies";
    private static final List<String> BACKLOG = Ledger.ids("order ", 50);

    private Sandbox lab;
    private Node first;
    private Node second;
    private Node last;
    private OrderFlow orders;

    @BeforeAll
    void everythingStartsOnTheFirstNode() throws Exception {
        lab = Sandbox.open(3);
        first = lab.node();
        second = lab.nodes().get(1);
        last = lab.nodes().get(2);
        Channel channel = channelOn(first);
        channel.exchangeDeclare("lesson08.shop", "fanout", /* durable= */ true);
        fill(channel, CLASSIC, Map.of("x-ha-policy", "all"));
        fill(channel, TWO_COPIES, Map.of("x-queue-type", "quorum", "x-quorum-initial-group-size", 2));
        fill(channel, THREE_COPIES, Map.of("x-queue-type", "quorum"));
        orders = OrderFlow.on(first, lab, "");
        Leader.await(first, first, lab);
    }

    @AfterAll
    void close() throws Exception {
        lab.close();
    }

    @Test
    void anyNodeServesAnyQueue() {
        awaitTheClassicBacklog();
    }

    @Test
    void aMirroringPolicyIsRefused() {
        assertThatThrownBy(() -> lab.queues().policy("mirror", CLASSIC, Map.of("ha-mode", "all")))
                .isInstanceOfSatisfying(
                        HttpClientException.class, e -> assertThat(e.status()).isEqualTo(400));
    }

    @Nested
    @TestInstance(PER_CLASS)
    class OneNodeDown {
        private static final String BACKLOG_ALERT = "queue " + TWO_COPIES + " has messages and no consumers";

        private Subscription classicConsumer;
        private Alerts alerts;

        @BeforeAll
        void killTheLeader() throws Exception {
            alerts = lab.closeLater(new Alerts(Broker.at(lab.url()), last.managementUrl(), 100));
            Wait.until("the monitor sees a backlog", () -> alerts.find().contains(BACKLOG_ALERT));
            Channel channel = channelOn(last);
            classicConsumer = new Subscription(channel, (consumerTag, delivery) -> {});
            channel.basicConsume(CLASSIC, /* autoAck= */ false, classicConsumer);
            first.saveNewQuorumQueues();
            first.kill();
            orders.awaitFlow();
        }

        @Test
        void theTopologyIsStillThere() throws Exception {
            channelOn(last).exchangeDeclarePassive("lesson08.shop");
            assertThat(last.management().getBindingsBySource(lab.vhost(), "lesson08.shop"))
                    .hasSize(3);
        }

        @Test
        void aClassicQueueIsAwayDespiteXHaPolicy() {
            assertThatThrownBy(() -> classicConsumer.ended().get()).hasMessageContaining("cancelled the consumer");
            assertThat(publish(CLASSIC).isConfirmed()).isFalse();
        }

        @Test
        void theMonitorNamesTheQueuesThatAreAwayAndKeepsTheirAlertsOpen() {
            Wait.untilAsserted(() -> assertThat(alerts.find())
                    .contains(
                            "queue " + CLASSIC + " is unavailable",
                            "queue " + TWO_COPIES + " is unavailable",
                            BACKLOG_ALERT)
                    .doesNotContain("queue " + THREE_COPIES + " is unavailable"));
        }

        @Test
        void twoCopiesSurviveNoFailure() {
            assertThat(publish(TWO_COPIES).isConfirmed()).isFalse();
        }

        @Test
        void aQuorumQueueHasEveryConfirmedMessage() throws Exception {
            Wait.until("the queue has a new leader", () -> publish(THREE_COPIES).isConfirmed());

            assertThat(lab.queues().drainTexts(THREE_COPIES)).startsWith(BACKLOG.toArray(String[]::new));
        }

        @Test
        void theProducerAndTheConsumerMoveToAnotherNode() {
            orders.awaitFlow();
        }

        @Nested
        @TestInstance(PER_CLASS)
        class TwoNodesDown {
            @BeforeAll
            void killAnother() {
                second.kill();
            }

            @Test
            void nothingIsConfirmedWithoutAMajority() {
                assertThat(publish(THREE_COPIES).isConfirmed()).isFalse();
            }

            @Nested
            @TestInstance(PER_CLASS)
            class MajorityBack {
                @BeforeAll
                void restartTheFirst() {
                    orders.cutAndAwaitReconnection(); // so the consumer signs up with a queue that has no leader
                    first.start();
                }

                @Test
                void workResumesAndNothingIsLost() throws Exception {
                    orders.awaitFlow();
                    orders.assertNothingIsLost();
                }

                @Test
                void theClassicQueueIsBackWithItsNode() {
                    awaitTheClassicBacklog();
                }
            }
        }
    }

    private void fill(Channel channel, String queue, Map<String, Object> arguments) throws Exception {
        channel.queueDeclare(queue, /* durable= */ true, /* exclusive= */ false, /* autoDelete= */ false, arguments);
        channel.queueBind(queue, "lesson08.shop", "");
        lab.queues().publish("", queue, BACKLOG);
    }

    /** The last node may refuse at first, until it has learned where the queue runs. */
    private void awaitTheClassicBacklog() {
        Wait.untilAsserted(() -> assertThatCode(
                        () -> assertThat(channelOn(last).messageCount(CLASSIC)).isEqualTo(BACKLOG.size()))
                .doesNotThrowAnyException());
    }

    /** Gives the last node a second to confirm a message. */
    private Outcome publish(String queue) {
        Broker broker = Broker.at(lab.url(last.port()));
        try (ConfirmedPublisher publisher = new ConfirmedPublisher(broker, "probe", 1, Duration.ofSeconds(1))) {
            return publisher.publish("", queue, "probe", new byte[0]).join();
        }
    }

    private Channel channelOn(Node node) throws Exception {
        return lab.factory(node.port()).newConnection().createChannel();
    }
}
