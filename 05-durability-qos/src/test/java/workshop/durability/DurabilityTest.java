package workshop.durability;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static workshop.lab.journal.Kind.DELIVER;

import com.rabbitmq.client.BuiltinExchangeType;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.MessageProperties;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import workshop.common.Broker;
import workshop.common.Subscription;
import workshop.lab.LabTest;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

/** The broker's part: what is left after it has been down. */
@LabTest
class DurabilityTest {
    private static final String TRANSIENT_EXCHANGE = "lesson05.transient";
    private static final String EXCLUSIVE = "lesson05.exclusive";
    private static final String CLASSIC = "lesson05.classic";

    @Test
    void whatSurvivesARestart(Sandbox lab) throws Exception {
        assertWhatSurvives(lab, lab.node()::stop);
    }

    @Test
    void whatSurvivesAKill(Sandbox lab) throws Exception {
        assertWhatSurvives(lab, lab.node()::kill);
    }

    /** Sends each kind of message through each kind of exchange to each kind of queue. */
    private static void assertWhatSurvives(Sandbox lab, Runnable fault) throws Exception {
        Channel channel =
                lab.closeLater(Broker.at(lab.url()).connectPublisher("test")).createChannel();
        Shop.declare(channel);
        Fixtures.declareClassic(lab, CLASSIC, 0);
        channel.exchangeDeclare(TRANSIENT_EXCHANGE, BuiltinExchangeType.DIRECT, /* durable= */ false);
        channel.queueDeclare(EXCLUSIVE, /* durable= */ false, /* exclusive= */ true, /* autoDelete= */ false, Map.of());
        channel.confirmSelect();
        for (String exchange : List.of(Shop.EXCHANGE, TRANSIENT_EXCHANGE)) {
            for (String queue : List.of(EXCLUSIVE, CLASSIC, Shop.ORDERS)) {
                channel.queueBind(queue, exchange, "all");
            }
            Order persistent = Order.of("persistent via " + exchange);
            channel.basicPublish(exchange, "all", persistent.properties(), persistent.body());
            channel.basicPublish(
                    exchange, "all", MessageProperties.TEXT_PLAIN, ("transient via " + exchange).getBytes(UTF_8));
        }
        channel.waitForConfirmsOrDie(30_000);
        assertThat(channel.messageCount(EXCLUSIVE)).isEqualTo(4);
        assertThat(channel.messageCount(CLASSIC)).isEqualTo(4);

        boolean keepsEveryExchange = lab.node().isAtLeast("4.2");

        fault.run();
        lab.node().start();
        Wait.until("the quorum queue has read its log", () -> lab.queues().ready(Shop.ORDERS) >= 4);

        assertThatThrownBy(() -> lab.queues().ready(EXCLUSIVE)).rootCause().hasMessageContaining("NOT_FOUND");
        assertThat(lab.queues().drainTexts(CLASSIC))
                .containsExactly("persistent via lesson05.shop", "persistent via lesson05.transient");
        assertThat(lab.queues().drainTexts(Shop.ORDERS))
                .containsExactly(
                        "persistent via lesson05.shop",
                        "transient via lesson05.shop",
                        "persistent via lesson05.transient",
                        "transient via lesson05.transient");

        lab.queues().publish(Shop.EXCHANGE, "all", List.of("the durable exchange kept its bindings"));
        assertThat(lab.queues().ready(CLASSIC)).isEqualTo(1);
        assertThat(catchThrowable(() -> lab.channel().exchangeDeclarePassive(TRANSIENT_EXCHANGE)) == null)
                .as("the transient exchange is kept by the metadata store of 4.2, but nothing promises that")
                .isEqualTo(keepsEveryExchange);
    }

    @Test
    void aQueueThatIsNeitherDurableNorExclusiveIsRefused(Sandbox lab) throws Exception {
        Channel channel = lab.channel();

        assertThatThrownBy(() -> channel.queueDeclare(
                        CLASSIC, /* durable= */ false, /* exclusive= */ false, /* autoDelete= */ false, Map.of()))
                .rootCause()
                .hasMessageContaining("transient_nonexcl_queues");
    }

    @Test
    void theShopsQueueKeepsAnOrderHoweverOftenItComesBack(Sandbox lab) throws Exception {
        Fixtures.backlog(lab, 1);
        Channel channel = lab.channel();
        AtomicInteger deliveries = new AtomicInteger();

        channel.basicConsume(
                Shop.ORDERS,
                /* autoAck= */ false,
                new Subscription(channel, Shop.ORDERS, (consumerTag, delivery) -> {
                    if (deliveries.incrementAndGet() < 25) {
                        channel.basicReject(delivery.getEnvelope().getDeliveryTag(), /* requeue= */ true);
                    }
                }));

        Wait.untilAsserted(() -> assertThat(deliveries).hasValue(25)); // the default limit is 20
    }

    @Test
    void aPolicysDeliveryLimitParksTheOrderAndDoesNotDropIt(Sandbox lab) throws Exception {
        lab.queues().policy("limit", ".*", Map.of("delivery-limit", 5));
        Fixtures.backlog(lab, 1);
        Channel channel = lab.channel();

        channel.basicConsume(
                Shop.ORDERS,
                /* autoAck= */ false,
                new Subscription(
                        channel,
                        Shop.ORDERS,
                        (consumerTag, delivery) ->
                                channel.basicReject(delivery.getEnvelope().getDeliveryTag(), /* requeue= */ true)));

        Wait.until("the order is parked", () -> lab.queues().ready(Shop.PARKED) == 1);
        assertThat(lab.journal().count(DELIVER)).isEqualTo(6);
        assertThat(lab.queues().drainTexts(Shop.PARKED)).containsExactly("order 1");
    }
}
