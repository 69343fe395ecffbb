package workshop.deadletter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static workshop.deadletter.Fixtures.DEAD;
import static workshop.deadletter.Fixtures.awaitReady;
import static workshop.deadletter.Fixtures.declareDeadLettering;
import static workshop.deadletter.Fixtures.properties;
import static workshop.deadletter.Fixtures.publisher;
import static workshop.deadletter.Fixtures.send;
import static workshop.deadletter.Fixtures.take;
import static workshop.deadletter.Fixtures.text;

import com.rabbitmq.client.Channel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;
import workshop.common.ConfirmedPublisher;
import workshop.common.Outcome;
import workshop.common.Subscription;
import workshop.deadletter.deadline.Checkout;
import workshop.lab.LabTest;
import workshop.lab.Ledger;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

@LabTest
class ExpiryTest {
    private static final String WAITING = "lesson06.waiting";

    @Test
    void theLowerOfQueueTtlAndMessageTtlWins(Sandbox lab) throws Exception {
        Channel channel = lab.channel();
        declareDeadLettering(channel, "lesson06.long", Map.of("x-message-ttl", 600_000));
        declareDeadLettering(channel, "lesson06.short", Map.of("x-message-ttl", 20));

        send(channel, "lesson06.long", properties().expiration("20"), "short message");
        send(channel, "lesson06.long", properties(), "stays");
        send(channel, "lesson06.short", properties().expiration("600000"), "short queue");

        awaitReady(lab, DEAD, 2);
        assertThat(lab.queues().drainTexts(DEAD)).containsExactlyInAnyOrder("short message", "short queue");
        assertThat(lab.queues().drainTexts("lesson06.long")).containsExactly("stays");
    }

    @Test
    void aMessageExpiresOnlyAtTheHeadOfItsQueue(Sandbox lab) throws Exception {
        Channel channel = lab.channel();
        for (String type : List.of("classic", "quorum")) {
            String queue = "lesson06." + type;
            declareDeadLettering(channel, queue, Map.of("x-queue-type", type));
            send(channel, queue, properties().expiration("600000"), "long");
            send(channel, queue, properties().expiration("1"), "short");

            Thread.sleep(200);
            assertThat(lab.queues().ready(DEAD)).isZero();

            assertThat(text(take(channel, queue))).isEqualTo("long");
            assertThat(text(take(channel, DEAD))).isEqualTo("short");
        }
    }

    @Test
    void withoutThePluginAnXDelayHeaderDelaysNothing(Sandbox lab) throws Exception {
        Channel channel = lab.channel();
        Topology.declareQueue(channel, WAITING, Map.of());

        send(channel, WAITING, properties().headers(Map.of("x-delay", 600_000)), "order 1");

        assertThat(lab.queues().drainTexts(WAITING)).containsExactly("order 1");
        assertThatThrownBy(() -> channel.exchangeDeclare("lesson06.delayed", "x-delayed-message"))
                .rootCause()
                .hasMessageContaining("exchange type 'x-delayed-message'");
    }

    @Test
    void xExpiresDeletesAnUnusedQueueAndDeadLettersNothing(Sandbox lab) throws Exception {
        Channel channel = lab.channel();
        declareDeadLettering(channel, WAITING, Map.of());
        lab.queues().publish("", WAITING, List.of("order 1"));
        assertThat(lab.queues().ready(WAITING)).isEqualTo(1);

        lab.queues().policy("tidy", WAITING, Map.of("expires", 50));
        channel.queueDeclare(
                "lesson06.brief",
                /* durable= */ true,
                /* exclusive= */ false,
                /* autoDelete= */ false,
                Map.of("x-expires", 50));

        // A passive declare would count as a use.
        Wait.untilAsserted(() -> assertThat(lab.management().getQueues(lab.vhost()))
                .map(queue -> queue.getName())
                .containsExactly(DEAD));
        assertThat(lab.queues().ready(DEAD)).isZero();
    }

    @Test
    void aFullDelayQueueFiresEarlyUnlessItRefusesInstead(Sandbox lab) throws Exception {
        Channel channel = lab.channel();
        Duration delay = Duration.ofMinutes(10);
        String lessons = Topology.delayQueue(Topology.DEADLINES, delay);
        new Topology(delay, List.of()).declare(channel);
        declareDeadLettering(channel, WAITING, Map.of("x-message-ttl", delay.toMillis(), "x-max-length", 10));
        lab.queues().policy("limit", lessons, Map.of("max-length", 10));

        lab.queues().publish("", WAITING, Ledger.ids("order ", 25));
        awaitReady(lab, DEAD, 15);

        ConfirmedPublisher publisher = publisher(lab);
        List<Outcome> outcomes = Ledger.ids("order ", 25).stream()
                .map(order -> Checkout.startDeadline(publisher, delay, order).join())
                .toList();
        assertThat(outcomes).map(Outcome::status).contains(Outcome.Status.REFUSED);
        assertThat(outcomes)
                .filteredOn(Outcome::isConfirmed)
                .hasSize(lab.queues().ready(lessons));
        assertThat(lab.queues().ready(Topology.DEADLINES)).isZero();
    }

    @Test
    void inABurstEveryDeadlineFiresAndNoneEarly(Sandbox lab) throws Exception {
        Duration delay = Duration.ofMillis(400);
        Channel channel = lab.channel();
        new Topology(delay, List.of()).declare(channel);
        Ledger ledger = new Ledger("deadlines");
        Map<String, Long> placed = new ConcurrentHashMap<>();
        Map<String, Long> waited = new ConcurrentHashMap<>();
        channel.basicConsume(
                Topology.DEADLINES,
                /* autoAck= */ true,
                new Subscription(channel, (tag, delivery) -> {
                    String order = delivery.getProperties().getMessageId();
                    waited.putIfAbsent(order, System.currentTimeMillis() - placed.get(order));
                    ledger.applied(order);
                }));

        ConfirmedPublisher publisher = publisher(lab);
        List<CompletableFuture<Outcome>> outcomes = new ArrayList<>();
        for (String order : Ledger.ids("order ", 2_000)) {
            ledger.sent(order);
            placed.put(order, System.currentTimeMillis());
            outcomes.add(Checkout.startDeadline(publisher, delay, order));
        }

        assertThat(outcomes).allMatch(outcome -> outcome.join().isConfirmed());
        Wait.untilAsserted(() -> assertThat(ledger.lost()).isEmpty());
        assertThat(Collections.min(waited.values())).isGreaterThanOrEqualTo(delay.toMillis() - 1); // whole milliseconds
    }
}
