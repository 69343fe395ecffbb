package workshop.deadletter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static workshop.deadletter.Fixtures.DEAD;
import static workshop.deadletter.Fixtures.awaitReady;
import static workshop.deadletter.Fixtures.declareDeadLettering;
import static workshop.deadletter.Fixtures.latestDeath;
import static workshop.deadletter.Fixtures.rejectNext;
import static workshop.deadletter.Fixtures.send;
import static workshop.deadletter.Fixtures.take;
import static workshop.deadletter.Fixtures.text;

import com.rabbitmq.client.BuiltinExchangeType;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.GetResponse;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import workshop.lab.LabTest;
import workshop.lab.Ledger;
import workshop.lab.Sandbox;

@LabTest
class DeadLetterTest {
    @Test
    void thereAreFourReasonsAndXDeathRecordsEach(Sandbox lab) throws Exception {
        Channel channel = lab.channel();
        declareDeadLettering(channel, "lesson06.rejected", Map.of());
        declareDeadLettering(channel, "lesson06.expired", Map.of("x-message-ttl", 1));
        declareDeadLettering(channel, "lesson06.maxlen", Map.of("x-max-length", 0));
        declareDeadLettering(
                channel, "lesson06.delivery_limit", Map.of("x-queue-type", "quorum", "x-delivery-limit", 1));
        List<String> reasons = List.of("rejected", "expired", "maxlen", "delivery_limit");
        for (String reason : reasons) {
            lab.queues().publish("", "lesson06." + reason, List.of(reason));
        }

        rejectNext(channel, "lesson06.rejected", /* requeue= */ false);
        rejectNext(channel, "lesson06.delivery_limit", /* requeue= */ true);
        rejectNext(channel, "lesson06.delivery_limit", /* requeue= */ true);

        awaitReady(lab, DEAD, 4);
        List<GetResponse> dead = lab.queues().drain(DEAD);
        assertThat(dead).map(Fixtures::text).containsExactlyInAnyOrderElementsOf(reasons);
        for (GetResponse message : dead) {
            Map<?, ?> death = latestDeath(message);
            assertThat(death.get("reason")).hasToString(text(message));
            assertThat(death.get("queue")).hasToString("lesson06." + text(message));
            assertThat(death.get("routing-keys")).hasToString("[lesson06." + text(message) + "]");
            assertThat(death.get("count")).isEqualTo(1L);
            assertThat(message.getEnvelope().getRoutingKey()).isEqualTo(DEAD);
        }
    }

    @Test
    void xDeathCountsTheBrokersRoundsButNotThoseOfACopy(Sandbox lab) throws Exception {
        Channel channel = lab.channel();
        declareDeadLettering(channel, "lesson06.waiting", Map.of("x-message-ttl", 1));
        lab.queues()
                .policy(
                        "back",
                        DEAD,
                        Map.of("dead-letter-exchange", "", "dead-letter-routing-key", "lesson06.waiting"));
        lab.queues().publish("", "lesson06.waiting", List.of("refund"));

        GetResponse message = take(channel, DEAD);
        for (int round = 0; round < 3; round++) {
            send(channel, "lesson06.waiting", message.getProps().builder(), "refund");
            message = take(channel, DEAD);
            assertThat(latestDeath(message).get("count")).isEqualTo(1L);
        }

        channel.basicReject(message.getEnvelope().getDeliveryTag(), /* requeue= */ false);
        assertThat(latestDeath(take(channel, DEAD)).get("count")).isEqualTo(2L);
    }

    @Test
    void aPolicyChangesALiveQueueAndAnArgumentOverridesIt(Sandbox lab) throws Exception {
        Channel channel = lab.channel();
        declareDeadLettering(channel, "lesson06.old.argument", Map.of());
        Topology.declareQueue(channel, "lesson06.old.plain", Map.of());
        Topology.declareQueue(channel, "lesson06.by-policy", Map.of());
        assertThatThrownBy(() -> declareDeadLettering(lab.channel(), "lesson06.old.plain", Map.of()))
                .rootCause()
                .hasMessageContaining("PRECONDITION_FAILED - inequivalent arg");
        lab.queues().publish("", "lesson06.old.argument", List.of("order 1"));
        lab.queues().publish("", "lesson06.old.plain", List.of("order 2"));

        lab.queues()
                .policy(
                        "dead-letters",
                        "^lesson06\\.old\\.",
                        Map.of(
                                "dead-letter-exchange",
                                Topology.DEAD_LETTERS,
                                "dead-letter-routing-key",
                                "lesson06.by-policy",
                                "max-length",
                                0));

        assertThat(text(take(channel, DEAD))).isEqualTo("order 1");
        assertThat(text(take(channel, "lesson06.by-policy"))).isEqualTo("order 2");
    }

    @Test
    void aMissingBindingLosesDeadLettersUnlessTheyAreAtLeastOnce(Sandbox lab) throws Exception {
        Channel channel = lab.channel();
        List<String> settings = List.of("x-dead-letter-strategy", "x-overflow", "nothing");
        Topology.declareQueue(channel, DEAD, Map.of());
        channel.exchangeDeclare("lesson06.orders", BuiltinExchangeType.FANOUT);
        for (String missing : settings) {
            Map<String, Object> arguments = Topology.deadLetterTo(DEAD);
            arguments.remove(missing);
            arguments.remove("x-dead-letter-routing-key"); // so a dead letter keeps the key it was published with
            Topology.declareQueue(channel, "lesson06.without-" + missing, arguments);
        }
        Ledger ledger = new Ledger("dead letters");
        for (String missing : settings) {
            String queue = "lesson06.without-" + missing;
            channel.queueBind(queue, "lesson06.orders", "");
            lab.queues().publish("lesson06.orders", "not-bound-yet", List.of("without " + missing));
            lab.queues().publish("lesson06.orders", DEAD, List.of("sentinel"));
            channel.queueUnbind(queue, "lesson06.orders", "");
            ledger.confirmed("without " + missing);
            rejectNext(channel, queue, /* requeue= */ false);
            rejectNext(channel, queue, /* requeue= */ false);
            assertThat(text(take(channel, DEAD))).isEqualTo("sentinel"); // so the one before it has had its turn
        }

        channel.queueBind(DEAD, Topology.DEAD_LETTERS, "not-bound-yet");
        // By default the broker tries again every three minutes, or at once when the queue's policy changes.
        lab.queues().policy("nudge", "^lesson06\\.without-", Map.of("max-length", 1_000));

        ledger.applied(text(take(channel, DEAD)));
        ledger.applied(lab.queues().drainTexts(DEAD));
        assertThat(ledger.report())
                .isEqualTo("Sent 3 dead letters. Done: 1. Lost: without x-dead-letter-strategy, without x-overflow.");
    }
}
