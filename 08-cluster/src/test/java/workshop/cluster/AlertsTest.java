package workshop.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import workshop.common.Broker;
import workshop.lab.LabTest;
import workshop.lab.Ledger;
import workshop.lab.Link;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

/** Which queues raise an alert, and which do not. */
@LabTest
class AlertsTest {
    private static final String[] BACKLOG_ALERTS = {
        "queue lesson08.orders has more than 10 messages waiting",
        "queue lesson08.orders has messages and no consumers",
        "queue lesson08.orders.parked has messages and no consumers",
        "queue slow has more than 10 messages waiting"
    };

    @Test
    void backlogsAlertButStreamsAndDelayQueuesDoNotWithTheMetricsCollectorOnOrOff(Sandbox lab) throws Exception {
        fillQueuesOfEachKind(lab);
        Link amqp = lab.link();
        Alerts alerts = alerts(lab.url(amqp.port()), lab);
        Wait.until("the API shows every depth", () -> queuesWithADepth(lab) == 6);
        Wait.untilAsserted(() -> assertThat(alerts.find()).containsExactlyInAnyOrder(BACKLOG_ALERTS));

        String setting = "application:set_env(rabbitmq_management_agent, disable_metrics_collector, %s).";
        lab.node().run("rabbitmqctl", "eval", setting.formatted(true));
        lab.closeLater(() -> lab.node().run("rabbitmqctl", "eval", setting.formatted(false)));
        assertThat(queuesWithADepth(lab)).isZero();
        boolean showsPolicies = lab.node().isAtLeast("4.2.5"); // an older API leaves them out with the figures
        assertThat(alerts.find())
                .filteredOn(alert -> showsPolicies || !alert.contains("delay-by-policy"))
                .containsExactlyInAnyOrder(BACKLOG_ALERTS);

        lab.node().raiseMemoryAlarm();
        amqp.takeDown();
        Wait.untilAsserted(() -> assertThat(alerts.find())
                .contains(
                        "node " + lab.node() + " has a memory alarm",
                        "queue lesson08.orders.parked has messages, and its consumers cannot be counted"));
    }

    @Test
    void aPolicyThatMakesAQueueDropMessagesAlerts(Sandbox lab) throws Exception {
        lab.queues().policy("limit", "^lesson08", Map.of("delivery-limit", 5));
        lab.queues().policy("age", "^aged", Map.of("message-ttl", 60_000));
        lab.queues().policy("cap", "^capped", Map.of("max-length", 5));
        lab.queues().policy("oldest", "^overruled", Map.of("overflow", "drop-head"));
        lab.queues().policy("unused", "^expiring", Map.of("expires", 600_000));
        Channel channel = lab.channel();
        Orders.declare(channel); // the orders have a dead-letter exchange, and the parking queue has none
        declare(channel, "aged", Map.of());
        declare(channel, "aged-by-choice", Map.of("x-message-ttl", 60_000));
        declare(channel, "capped", Map.of());
        declare(channel, "capped-and-refusing", Map.of("x-overflow", "reject-publish"));
        declare(channel, "overruled", Map.of("x-queue-type", "quorum", "x-overflow", "reject-publish"));
        declare(channel, "expiring", Map.of());

        Alerts alerts = alerts(lab.url(), lab);
        Wait.untilAsserted(() -> assertThat(alerts.find())
                .containsExactlyInAnyOrder(
                        "queue lesson08.orders.parked can drop messages, because a policy sets its delivery-limit",
                        "queue aged can drop messages, because a policy sets its message-ttl",
                        "queue capped can drop messages, because a policy sets its max-length",
                        "queue overruled can drop messages, because a policy sets its overflow",
                        "queue expiring can drop messages, because a policy sets its expires"));
    }

    private static void fillQueuesOfEachKind(Sandbox lab) throws Exception {
        // It gives the lesson's queues the settings of a delay queue too, and must not hide them.
        lab.queues()
                .policy(
                        "delay",
                        "^lesson08|by-policy",
                        Map.of("message-ttl", 600_000, "dead-letter-exchange", "amq.fanout"));
        Channel channel = lab.channel();
        Orders.declare(channel);
        Map<String, Object> delay = Map.of("x-message-ttl", 600_000, "x-dead-letter-exchange", "amq.fanout");
        declare(channel, "history", Map.of("x-queue-type", "stream"));
        declare(channel, "delay", delay);
        declare(channel, "delay-by-policy", Map.of());
        declare(channel, "slow", delay); // with a consumer it is no delay queue
        channel.basicQos(1);
        channel.basicConsume("slow", /* autoAck= */ false, (tag, delivery) -> {}, tag -> {});
        for (String queue : List.of(Orders.QUEUE, "history", "delay", "delay-by-policy", "slow")) {
            lab.queues().publish("", queue, Ledger.ids("order ", 12));
        }
        lab.queues().publish("", Orders.PARKED, List.of("order 13"));
    }

    private static long queuesWithADepth(Sandbox lab) {
        return lab.management().getQueues(lab.vhost()).stream()
                .filter(queue -> queue.getMessagesReady() > 0)
                .count();
    }

    private static void declare(Channel channel, String queue, Map<String, Object> arguments) throws Exception {
        channel.queueDeclare(queue, /* durable= */ true, /* exclusive= */ false, /* autoDelete= */ false, arguments);
    }

    private static Alerts alerts(String url, Sandbox lab) {
        return lab.closeLater(new Alerts(Broker.at(url), lab.node().managementUrl(), 10));
    }
}
