package workshop.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static workshop.lab.journal.Kind.CONFIRM;
import static workshop.lab.journal.Kind.CONFIRM_MODE;
import static workshop.lab.journal.Kind.DECLARE_QUEUE;
import static workshop.lab.journal.Kind.DELETE;
import static workshop.lab.journal.Kind.DELIVER;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.BuiltinExchangeType;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.GetResponse;
import com.rabbitmq.http.client.domain.QueueInfo;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import workshop.common.Broker;
import workshop.common.Problem;
import workshop.lab.LabTest;
import workshop.lab.Link;
import workshop.lab.RawProperties;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.lab.journal.Event;

/** Queues as the first version declared them are replaced, and their messages kept. */
@LabTest
class MigrateTest {
    private static final String FAILED = "lesson02.failed";
    private static final String SHOP = "lesson05.shop";
    private static final String ORDERS = "lesson05.orders";
    private static final String HOLDING = "lesson05.migrating.orders";

    @Test
    void keepsMessagesWholeAndInOrderAndKeepsBindings(Sandbox lab) throws Exception {
        Channel channel = declareOldQueues(lab);
        channel.queueBind(ORDERS, "amq.topic", "mine.#");
        lab.queues().publish(SHOP, ORDERS, orders(50));
        var properties = new AMQP.BasicProperties.Builder()
                .contentEncoding("gzip")
                .correlationId("c-1")
                .timestamp(Date.from(Instant.ofEpochSecond(1_000)))
                .userId("guest")
                .headers(Map.of("tries", 3L, "path", List.of(Map.of("queue", "tasks"))))
                .build();
        byte[] binary = {0x1f, (byte) 0x8b, 0, (byte) 0xff};
        channel.basicPublish("", FAILED, properties, binary);
        channel.basicPublish("", FAILED, properties, binary);
        channel.waitForConfirmsOrDie(30_000);
        AMQP.BasicProperties before = channel.basicGet(FAILED, false).getProps();
        channel.close();

        assertThat(migrate(lab, lab.url())).isTrue();

        assertThat(migrate(lab, lab.url())).isFalse();
        assertThat(lab.queues().drain(FAILED)).hasSize(2).allSatisfy(message -> {
            assertThat(message.getBody()).isEqualTo(binary);
            assertThat(message.getProps()).isEqualTo(before);
        });
        lab.queues().publish(SHOP, ORDERS, List.of("order 51"));
        lab.queues().publish("amq.topic", "mine.too", List.of("order 52"));
        assertThat(lab.queues().drainTexts(ORDERS)).isEqualTo(orders(52));
        Wait.untilAsserted(() -> assertThat(queues(lab)).containsOnly(FAILED, ORDERS, ORDERS + ".parked"));
    }

    @Test
    void aKilledBrokerAndALostConnectionLoseNothingAndKeepTheOrder(Sandbox lab) throws Exception {
        Channel channel = declareOldQueues(lab);
        channel.queueDelete(FAILED);
        lab.queues().publish(SHOP, ORDERS, orders(700));
        lab.node().saveNewQuorumQueues();
        Link link = lab.link();

        link.before(DELIVER.number(250), lab.node()::kill);
        assertThatThrownBy(() -> migrate(lab, lab.url(link.port()))).hasMessageContaining("no message is lost");
        lab.node().start();

        link.after(declarationOf(ORDERS + ".parked"), () -> link.before(CONFIRM.number(150), link::cut));
        assertThatThrownBy(() -> migrate(lab, lab.url(link.port()))).hasMessageContaining("no message is lost");
        Wait.until("the broker notices", () -> !queues(lab).contains(HOLDING + ".lock"));

        migrate(lab, lab.url());

        lab.queues().publish(SHOP, ORDERS, List.of("order 701"));
        assertThat(lab.queues().drainTexts(ORDERS).stream().distinct()).containsExactlyElementsOf(orders(701));
    }

    @Test
    void aBrokerKilledInTheNewQueuesFirstSecondLosesNothing(Sandbox lab) throws Exception {
        declareOldQueues(lab).queueDelete(ORDERS);
        lab.queues().publish("", FAILED, orders(3));
        Link link = lab.link();
        Runnable killOnceDeclared = () -> {
            Wait.until("the new queue is there", () -> isQuorum(lab, FAILED));
            lab.node().kill();
        };

        link.after(
                DELETE.and(event -> event.queue().equals(FAILED)),
                () -> link.after(declarationOf(FAILED), killOnceDeclared));
        assertThatThrownBy(() -> migrate(lab, lab.url(link.port()))).hasMessageContaining("no message is lost");
        lab.node().start();
        migrate(lab, lab.url());

        assertThat(lab.queues().drainTexts(FAILED).stream().distinct()).containsExactlyElementsOf(orders(3));
    }

    @Test
    void movesMessagesThatCannotBeSentAgainAsTheyAre(Sandbox lab) throws Exception {
        Channel channel = declareOldQueues(lab);
        channel.queueDelete(ORDERS);
        channel.queueDeclare(
                "tasks",
                true,
                false,
                false,
                Map.of("x-message-ttl", 0, "x-dead-letter-exchange", "", "x-dead-letter-routing-key", FAILED));
        channel.basicPublish("", "nowhere", headers("CC", List.of(FAILED)), "copied".getBytes(UTF_8));
        channel.basicPublish("", "tasks", headers("big", "x".repeat(130_900)), "huge".getBytes(UTF_8));
        Wait.until("both are there", () -> lab.queues().ready(FAILED) == 2);
        byte[] notText = "\u00ff".repeat(100).getBytes(ISO_8859_1);
        channel.basicPublish("", FAILED, new RawProperties(notText), "binary id".getBytes(UTF_8));
        channel.waitForConfirmsOrDie(30_000);

        migrate(lab, lab.url());

        List<GetResponse> messages = lab.queues().drain(FAILED);
        assertThat(messages).hasSize(3);
        assertThat(messages.get(2).getProps().getMessageId()).isEqualTo("\uFFFD".repeat(85));
        assertThat(messages.get(0).getProps().getHeaders()).containsOnlyKeys("x-original-CC");
        assertThat(messages.get(1).getProps().getHeaders().get("big")).hasToString("x".repeat(130_900));
    }

    @Test
    void leavesAQueueThatIsInUse(Sandbox lab) throws Exception {
        declareOldQueues(lab).basicConsume(FAILED, (tag, delivery) -> {}, tag -> {});

        assertThatThrownBy(() -> migrate(lab, lab.url()))
                .isInstanceOf(Problem.class)
                .hasMessageContaining("a program is consuming from it");

        assertThat(lab.queues().consumers(FAILED)).isEqualTo(1);
    }

    @Test
    void waitsForTheConsumerOfARunThatWasCutShortToGo(Sandbox lab) throws Exception {
        Channel earlierRun = declareOldQueues(lab);
        earlierRun.queueDelete(FAILED);
        earlierRun.queueDeclare(
                HOLDING,
                true,
                false,
                false,
                Map.of("x-queue-type", "quorum", "x-delivery-limit", -1, "x-overflow", "reject-publish"));
        lab.queues().publish(SHOP, ORDERS, orders(3));
        earlierRun.basicConsume(ORDERS, (tag, delivery) -> {}, tag -> {});
        Link link = lab.link();
        link.after(
                CONFIRM_MODE,
                () -> link.before(DECLARE_QUEUE.number(2), lab.network().link()::cut));

        migrate(lab, lab.url(link.port()));

        assertThat(lab.queues().drainTexts(ORDERS)).isEqualTo(orders(3));
    }

    @Test
    void declaresNothingOnAnEmptyBroker(Sandbox lab) throws Exception {
        assertThat(migrate(lab, lab.url())).isFalse();
        assertThat(queues(lab)).isEmpty();
    }

    private static Channel declareOldQueues(Sandbox lab) throws Exception {
        Channel channel = lab.channel();
        channel.confirmSelect();
        channel.queueDeclare(FAILED, true, false, false, Map.of());
        channel.queueDeclare(ORDERS, true, false, false, Map.of("x-queue-type", "quorum", "x-delivery-limit", -1));
        channel.exchangeDeclare(SHOP, BuiltinExchangeType.DIRECT, true);
        channel.queueBind(ORDERS, SHOP, ORDERS);
        return channel;
    }

    private static boolean migrate(Sandbox lab, String url) throws InterruptedException {
        return Migrate.run(Broker.at(url), queue -> lab.management().getQueueBindings(lab.vhost(), queue));
    }

    private static Predicate<Event> declarationOf(String queue) {
        return event -> event.method() instanceof AMQP.Queue.Declare declare
                && !declare.getPassive()
                && declare.getQueue().equals(queue);
    }

    private static List<String> queues(Sandbox lab) {
        return lab.management().getQueues(lab.vhost()).stream()
                .map(QueueInfo::getName)
                .toList();
    }

    private static boolean isQuorum(Sandbox lab, String queue) {
        return lab.management().getQueues(lab.vhost()).stream()
                .anyMatch(each -> each.getName().equals(queue)
                        && "quorum".equals(each.getArguments().get("x-queue-type")));
    }

    private static AMQP.BasicProperties headers(String name, Object value) {
        return new AMQP.BasicProperties.Builder().headers(Map.of(name, value)).build();
    }

    private static List<String> orders(int count) {
        return IntStream.rangeClosed(1, count).mapToObj(n -> "order " + n).toList();
    }
}
