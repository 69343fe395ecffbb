package workshop.durability;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Delivery;
import com.rabbitmq.http.client.domain.PolicyInfo;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import workshop.common.Text;
import workshop.lab.LabTest;
import workshop.lab.Ledger;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

/** Settings that do less than their names suggest: priorities, lazy mode and policies. */
@LabTest
class QueueSettingsTest {
    private static final String QUEUE = "lesson05.settings";

    @Test
    void anUrgentMessageOvertakesOnlyWhatIsNotYetPrefetched(Sandbox lab) throws Exception {
        assertThat(orderOfWork(lab, "small", 1)).containsExactly("1", "urgent", "2", "3");
        assertThat(orderOfWork(lab, "large", 100)).containsExactly("1", "2", "3", "urgent");
    }

    /** The urgent message is sent while the consumer is busy with the first of three. */
    private static List<String> orderOfWork(Sandbox lab, String queue, int prefetch) throws Exception {
        Channel channel = declare(lab, queue, Map.of("x-max-priority", 5));
        lab.queues().publish("", queue, List.of("1", "2", "3"));
        BlockingQueue<Delivery> held = new LinkedBlockingQueue<>();
        channel.basicQos(prefetch);
        channel.basicConsume(queue, /* autoAck= */ false, (tag, delivery) -> held.add(delivery), tag -> {});
        Wait.until("the consumer holds all that it may", () -> held.size() == Math.min(prefetch, 3));

        publish(channel, queue, "urgent", 5);

        List<String> worked = new ArrayList<>();
        while (worked.size() < 4) {
            Delivery next = held.take();
            worked.add(Text.of(next.getBody()));
            channel.basicAck(next.getEnvelope().getDeliveryTag(), /* multiple= */ false);
        }
        return worked;
    }

    @Test
    void aQuorumQueueHasOnlyTwoPrioritiesBeforeVersion43(Sandbox lab) throws Exception {
        Channel channel = declare(lab, QUEUE, Shop.QUORUM);

        for (int priority : List.of(0, 4, 5, 6, 9, 8, 7)) {
            publish(channel, QUEUE, String.valueOf(priority), priority);
        }

        String twoHighForEachNormal = "5 6 0 9 8 4 7";
        assertThat(String.join(" ", lab.queues().drainTexts(QUEUE)))
                .isEqualTo(lab.node().isAtLeast("4.3") ? "9 8 7 6 5 4 0" : twoHighForEachNormal);
    }

    @Test
    void aLazyQueueKeepsNoFewerMessagesInMemory(Sandbox lab) throws Exception {
        for (String mode : List.of("default", "lazy")) {
            lab.queues().policy(mode, mode, Map.of("queue-mode", mode)); // 4.3 may refuse the argument x-queue-mode
            declare(lab, mode, Map.of());
            lab.queues().publish("", mode, Ledger.ids("order ", 1_000));
        }

        String table = lab.node()
                .run("rabbitmqctl", "list_queues", "-s", "-p", lab.vhost(), "name", "messages", "messages_ram");

        assertThat(table.lines()).containsExactlyInAnyOrder("default\t1000\t1", "lazy\t1000\t1");
    }

    @Test
    void aPolicyCannotSetTheQueueType(Sandbox lab) {
        for (String key : List.of("queue-type", "x-queue-type")) {
            assertThatThrownBy(() -> lab.queues().policy("type", QUEUE, Map.of(key, "quorum")))
                    .hasMessageContaining("400");
        }
        lab.queues().policy("type", QUEUE, Map.of("max-length", 1)); // the same call with a key that policies have
        assertThat(lab.management().getPolicies(lab.vhost())).hasSize(1);
    }

    @Test
    void onePolicyAppliesAndAnOperatorPolicyAppliesBesideIt(Sandbox lab) throws Exception {
        Map<String, Object> loser = Map.of("max-length-bytes", 1);
        Map<String, Object> winner = Map.of("max-length", 5, "overflow", "reject-publish");
        Map<String, Object> operators = Map.of("max-length", 3);
        lab.management().declarePolicy(lab.vhost(), "low", new PolicyInfo(QUEUE, 1, "queues", loser));
        lab.management().declarePolicy(lab.vhost(), "high", new PolicyInfo(QUEUE, 2, "queues", winner));
        lab.management().declareOperatorPolicy(lab.vhost(), "cap", new PolicyInfo(QUEUE, 0, "queues", operators));
        declare(lab, QUEUE, Map.of());

        assertThatThrownBy(() -> lab.queues().publish("", QUEUE, Ledger.ids("order ", 6)))
                .hasMessage("nacks received");

        assertThat(lab.queues().drainTexts(QUEUE)).isEqualTo(Ledger.ids("order ", 3));
    }

    private static Channel declare(Sandbox lab, String queue, Map<String, Object> arguments) throws Exception {
        Channel channel = lab.channel();
        channel.queueDeclare(queue, /* durable= */ true, /* exclusive= */ false, /* autoDelete= */ false, arguments);
        channel.confirmSelect();
        return channel;
    }

    private static void publish(Channel channel, String queue, String text, int priority) throws Exception {
        channel.basicPublish(
                "", queue, new AMQP.BasicProperties.Builder().priority(priority).build(), text.getBytes(UTF_8));
        channel.waitForConfirmsOrDie(30_000);
    }
}
