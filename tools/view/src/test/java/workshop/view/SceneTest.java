package workshop.view;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static workshop.lab.journal.Kind.CONFIRM;
import static workshop.lab.journal.Kind.PUBLISH;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.GetResponse;
import com.rabbitmq.client.ShutdownSignalException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import workshop.lab.LabTest;
import workshop.lab.Ledger;
import workshop.lab.Link;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.view.scene.Box;
import workshop.view.scene.History;
import workshop.view.scene.Scene;
import workshop.view.scene.Step;
import workshop.view.scene.Survey;

@LabTest
class SceneTest {
    @Test
    void theCountsAgreeWithTheLedgerThroughLostMessagesConfirmsAndAcks(Sandbox lab) throws Exception {
        Watcher page = new Watcher(lab);
        Ledger ledger = new Ledger("orders");
        Link link = lab.network().link();
        declare(lab.channel(), "orders", Map.of());

        link.before(PUBLISH.of("order 2"), link::cut);
        link.before(CONFIRM.of("order 3"), link::cut);
        link.before(PUBLISH.of("order 5"), link::cut);
        for (String id : Ledger.ids("order ", 5)) {
            ledger.sent(id);
            boolean resend = !id.equals("order 5");
            if (sendAndConfirm(lab, id) || (resend && sendAndConfirm(lab, id))) {
                ledger.confirmed(id);
            }
        }
        lab.channel().basicGet("orders", /* autoAck= */ false);
        link.cutOnceHandled();
        Wait.until(
                "the held order is back",
                () -> lab.queues().ready("orders") == 5 && lab.journal().unacked() == 0);
        Channel consumer = lab.channel();
        for (GetResponse next; (next = consumer.basicGet("orders", /* autoAck= */ false)) != null; ) {
            ledger.applied(next.getProps().getMessageId());
            consumer.basicAck(next.getEnvelope().getDeliveryTag(), /* multiple= */ false);
        }

        assertThat(ledger.lost()).containsExactly("order 5");
        assertThat(ledger.duplicated()).containsExactly("order 3");
        assertThat(page.box("counts", "").numbers())
                .isEqualTo(Map.of(
                        "sent", (long) ledger.sentCount(),
                        "confirmed", (long) ledger.confirmedCount(),
                        "acked", (long) ledger.appliedCount(),
                        "gone", (long) ledger.lost().size(),
                        "redelivered", 1L));
        assertThat(page.box("queue", "orders").numbers()).isEqualTo(Map.of("ready", 0L, "unacked", 0L));
    }

    @Test
    void oneLifeRunsThroughAnExpiryARejectAndItsDeadLetters(Sandbox lab) throws Exception {
        Watcher page = new Watcher(lab);
        Channel channel = lab.channel();
        declare(channel, "parked", Map.of());
        declare(channel, "work", deadLettersTo("parked"));
        declare(channel, "wait", deadLettersTo("work"));
        var expiring = new AMQP.BasicProperties.Builder().expiration("50").build();
        channel.basicPublish("", "wait", expiring, "tea".getBytes(UTF_8));
        Wait.until("it has expired", () -> lab.queues().ready("work") == 1);
        channel.basicReject(channel.basicGet("work", false).getEnvelope().getDeliveryTag(), /* requeue= */ false);
        Wait.until("it is parked", () -> lab.queues().ready("parked") == 1);

        assertThat(page.all().steps())
                .filteredOn(step -> step.life() == 1)
                .flatMap(Step::arrows)
                .map(Step.Arrow::word)
                .containsExactly("published", "routed", "dead-lettered", "delivered", "rejected", "dead-lettered");
        assertThat(List.of(page.ready("wait"), page.ready("work"), page.ready("parked"), page.total("gone")))
                .containsExactly(0L, 0L, 1L, 0L);
    }

    @Test
    void aMessageIsGoneOnlyIfNobodyWasTold(Sandbox lab) throws Exception {
        Watcher page = new Watcher(lab);
        Channel channel = lab.channel();
        channel.basicPublish("", "nowhere", /* mandatory= */ true, null, new byte[0]);
        assertThat(page.total("gone")).isZero();

        publish(channel, "nowhere", "unroutable");
        declare(channel, "short", Map.of("x-max-length", 2));
        for (String id : List.of("pushed out", "rejected", "purged")) {
            publish(channel, "short", id);
        }
        Wait.until("the oldest is pushed out", () -> channel.messageCount("short") == 2);
        channel.basicReject(channel.basicGet("short", false).getEnvelope().getDeliveryTag(), /* requeue= */ false);
        channel.queuePurge("short");

        assertThat(page.all().steps())
                .flatMap(Step::outcomes)
                .containsExactly(
                        "\"unroutable\" is gone: no queue takes it from the default exchange, and it is not mandatory.",
                        "\"pushed out\" is gone: it is pushed out of the full short, which has no dead-letter exchange.",
                        "\"rejected\" is gone: it was rejected from short, which has no dead-letter exchange.",
                        "\"purged\" is gone: its queue is purged.");
        assertThat(page.total("gone")).isEqualTo(4);
    }

    @Test
    void aQuorumQueuesLimitsAreFollowed(Sandbox lab) throws Exception {
        Watcher page = new Watcher(lab);
        Channel channel = lab.channel();
        declare(channel, "poison", Map.of("x-queue-type", "quorum", "x-delivery-limit", 1));
        declare(channel, "full", Map.of("x-queue-type", "quorum", "x-max-length", 2, "x-overflow", "reject-publish"));
        channel.confirmSelect();
        for (String queue : List.of("poison", "full", "full", "full", "full", "full")) {
            publish(channel, queue, "order");
            channel.waitForConfirms(30_000);
        }
        channel.basicNack(channel.basicGet("poison", false).getEnvelope().getDeliveryTag(), false, true);
        for (int rejects = lab.node().isAtLeast("4.3") ? 2 : 1; rejects > 0; rejects--) { // 4.3 counts no nack
            Wait.until("it is ready", () -> channel.messageCount("poison") == 1);
            channel.basicReject(channel.basicGet("poison", false).getEnvelope().getDeliveryTag(), true);
        }

        assertThat(channel.basicGet("poison", false)).isNull();
        assertThat(page.ready("poison")).isZero();
        assertThat(page.total("gone")).isOne();
        // The queue says that it is full a moment after a confirm, so on a busy machine it may take more.
        assertThat(page.ready("full")).isEqualTo(3).isLessThanOrEqualTo(channel.messageCount("full"));
    }

    @Test
    void aFloodIsGroupedAndStillCountedExactly(Sandbox lab) throws Exception {
        Watcher page = new Watcher(lab, /* stepsKept= */ 50, /* stepsPerSecond= */ 20);
        Channel channel = lab.channel();
        declare(channel, "orders", Map.of());
        channel.confirmSelect();
        for (String id : Ledger.ids("order ", 12_000)) {
            publish(channel, "orders", id);
        }
        channel.waitForConfirmsOrDie(60_000);
        channel.basicConsume("orders", /* autoAck= */ false, (tag, delivery) -> {}, tag -> {});
        Wait.until("all are held", () -> lab.journal().unacked() == 12_000);
        assertThat(page.box("consumer", "unnamed").numbers()).containsEntry("held", 12_000L);
        channel.basicAck(11_000, /* multiple= */ true);

        assertThat(List.of(page.total("sent"), page.total("confirmed"), page.total("acked")))
                .containsExactly(12_000L, 12_000L, 11_000L);
        assertThat(page.box("queue", "orders").numbers()).isEqualTo(Map.of("ready", 0L, "unacked", 1_000L));
        assertThat(page.all().steps())
                .hasSizeLessThanOrEqualTo(50)
                .anyMatch(step -> step.kind().equals("group"));
    }

    @Test
    void whatWasDoneOffTheWireComesFromTheManagementApi(Sandbox lab) throws Exception {
        Watcher page = new Watcher(lab);
        declare(lab.queues().channel(), "old", Map.of());
        lab.queues().publish("", "old", List.of("a", "b"));
        Wait.untilAsserted(() -> {
            page.survey();
            assertThat(page.ready("old")).isEqualTo(2);
        });

        lab.queues().channel().queueDelete("old");
        page.survey();
        assertThat(page.boxes("queue")).isEmpty();
    }

    @Test
    void aClientThatComesBackTakesItsBoxAgainAndItsExclusiveQueueGoes(Sandbox lab) throws Exception {
        Watcher page = new Watcher(lab);
        for (int run = 0; run < 2; run++) {
            var connection = lab.factory().newConnection("till");
            Channel channel = connection.createChannel();
            publish(channel, channel.queueDeclare().getQueue(), "order");
            connection.close();
        }
        publish(lab.factory().newConnection("till").createChannel(), "nowhere", "order");
        publish(lab.factory().newConnection("till").createChannel(), "nowhere", "order");

        assertThat(page.boxes("producer")).map(Box::name).containsExactlyInAnyOrder("till", "till (2)");
        assertThat(page.boxes("queue")).isEmpty();
    }

    @Test
    void aReplayStartsWithWhatWasPutInOffTheWire(Sandbox lab) throws Exception {
        declare(lab.queues().channel(), "orders", Map.of());
        lab.queues().publish("", "orders", List.of("a", "b"));
        Channel channel = lab.channel();
        channel.basicGet("orders", /* autoAck= */ true);
        channel.basicGet("orders", /* autoAck= */ true);
        declare(channel, "later", Map.of());
        assertThatThrownBy(() -> channel.queueDeclarePassive("never")).isInstanceOf(IOException.class);

        History.Update replay =
                Scene.replay(List.of(), lab.journal().events(), Survey.of(lab.management(), lab.vhost()));

        assertThat(replay.start().boxes().values())
                .filteredOn(box -> box.kind().equals("queue"))
                .map(box -> box.name() + " " + box.numbers().get("ready"))
                .containsExactly("orders 2");
        assertThat(Watcher.boxes(replay, "queue"))
                .map(box -> box.name() + " " + box.numbers().get("ready"))
                .containsExactlyInAnyOrder("orders 0", "later 0");
    }

    @Test
    void aTransactionsMessagesReachTheirQueueOnlyAtTheCommit(Sandbox lab) throws Exception {
        Watcher page = new Watcher(lab);
        Channel channel = lab.channel();
        declare(channel, "orders", Map.of());
        channel.txSelect();
        publish(channel, "orders", "rolled back");
        channel.txRollback();
        publish(channel, "orders", "committed");
        assertThat(page.ready("orders")).isZero();
        channel.txCommit();

        assertThat(List.of(page.ready("orders"), page.total("sent"), page.total("confirmed")))
                .containsOnly(1L);
        assertThat(page.box("producer", "unnamed").numbers()).containsEntry("unconfirmed", 0L);
    }

    @Test
    void aDirectReplyWaitsNowhereAndIsGoneIfNoCallerIsLeft(Sandbox lab) throws Exception {
        Watcher page = new Watcher(lab);
        String replyTo = "amq.rabbitmq.reply-to";
        Channel server = lab.channel();
        declare(server, "requests", Map.of());
        List<Channel> callers = List.of(lab.channel(), lab.channel());
        for (Channel caller : callers) {
            caller.basicConsume(replyTo, /* autoAck= */ true, (tag, reply) -> {}, tag -> {});
        }
        var request = new AMQP.BasicProperties.Builder().replyTo(replyTo).build();
        callers.get(0).basicPublish("", "requests", request, new byte[0]);
        Wait.until("it has asked", () -> server.messageCount("requests") == 1);
        String address =
                server.basicGet("requests", /* autoAck= */ true).getProps().getReplyTo();

        callers.get(0).close();
        publish(server, address, "late");
        assertThat(page.ready(replyTo)).isZero();
        callers.get(1).close();
        publish(server, address, "later");
        assertThat(page.total("gone")).isOne();
    }

    @Test
    void aTransientMessageOutlastsAFreezeWithItsOldStatistics(Sandbox lab) throws Exception {
        Watcher page = new Watcher(lab);
        Channel channel = lab.channel();
        declare(channel, "orders", Map.of());
        Wait.until(
                "it has statistics",
                () -> lab.management().getQueue(lab.vhost(), "orders").getMessagesReady() == 0);
        Survey old = Survey.of(lab.management(), lab.vhost());
        channel.confirmSelect();
        channel.basicPublish("", "orders", /* transient */ null, new byte[0]);
        channel.waitForConfirmsOrDie(30_000);
        long atRest = lab.journal().nanos() + SECONDS.toNanos(3);

        lab.node().freeze();
        lab.node().thaw();
        page.adopt(old, atRest);
        assertThat(page.ready("orders")).isOne();
    }

    @Test
    void anUnroutableMessageThatWasConfirmedStaysGoneWhenItsIdComesAgain(Sandbox lab) throws Exception {
        Watcher page = new Watcher(lab);
        assertThat(sendAndConfirm(lab, "order 1")).isTrue();
        assertThat(sendAndConfirm(lab, "order 1")).isTrue();

        assertThat(List.of(page.total("sent"), page.total("confirmed"), page.total("gone")))
                .containsOnly(2L);
    }

    @Test
    void oddNamesAndBodiesAreCalledWhatTheyAre(Sandbox lab) throws Exception {
        Watcher page = new Watcher(lab);
        Channel channel = lab.channel();
        assertThat(channel.queueDeclare("orders\r\n", true, false, false, null).getQueue())
                .isEqualTo("orders");
        String rabbit = Character.toString(0x1F407);
        for (String body : List.of("", "\0\1\2", "{\n}", "a" + rabbit.repeat(50))) {
            channel.basicPublish("", "orders", null, body.getBytes(UTF_8));
        }

        assertThat(page.ready("orders")).isEqualTo(4);
        assertThat(page.steps("publish"))
                .map(step -> step.message().name())
                .containsExactly("0 bytes", "3 bytes", "{\n}", "a" + rabbit.repeat(39) + "...");
    }

    @Test
    void ofStepsThatTouchManyQueuesFewerAreKept(Sandbox lab) throws Exception {
        Watcher page = new Watcher(lab, /* stepsKept= */ 100, Integer.MAX_VALUE);
        Channel channel = lab.channel();
        for (int i = 0; i < 20; i++) {
            channel.queueBind(channel.queueDeclare().getQueue(), "amq.fanout", "");
        }
        for (int i = 0; i < 100; i++) {
            channel.basicPublish("amq.fanout", "", null, new byte[0]);
        }

        History.Update all = page.all();
        assertThat(all.steps()).hasSizeBetween(10, 20).hasSize(all.kept());
        assertThat(page.boxes("queue"))
                .hasSize(20)
                .allMatch(box -> box.numbers().get("ready") == 100);
    }

    private static boolean sendAndConfirm(Sandbox lab, String id) throws Exception {
        Channel channel = lab.channel();
        channel.confirmSelect();
        try {
            publish(channel, "orders", id);
            return channel.waitForConfirms(30_000);
        } catch (ShutdownSignalException cut) {
            return false;
        }
    }

    private static void publish(Channel channel, String queue, String id) throws IOException {
        var properties = new AMQP.BasicProperties.Builder().messageId(id).deliveryMode(2);
        channel.basicPublish("", queue, properties.build(), id.getBytes(UTF_8));
    }

    private static void declare(Channel channel, String queue, Map<String, Object> arguments) throws IOException {
        channel.queueDeclare(queue, true, false, false, arguments);
    }

    private static Map<String, Object> deadLettersTo(String queue) {
        return Map.of("x-dead-letter-exchange", "", "x-dead-letter-routing-key", queue);
    }
}
