package workshop.idempotency;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static workshop.lab.journal.Kind.ACK;
import static workshop.lab.journal.Kind.CONSUME;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.GetResponse;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import workshop.lab.Child;
import workshop.lab.LabTest;
import workshop.lab.Ledger;
import workshop.lab.Link;
import workshop.lab.RawProperties;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

/** The Redis, SQL and Spring mains, the second on SQLite and on PostgreSQL, held to the same assertions. */
@LabTest
class ConsumersTest {
    private static final List<String> IDS = Ledger.ids("payment-", 40);
    private static final Charset GBK = Charset.forName("GBK");

    @BeforeEach
    void declare(Sandbox lab) throws Exception {
        Topology.declarePayments(lab.channel());
    }

    @ParameterizedTest
    @EnumSource
    void badMessagesAreParkedAndTheirNeighboursApplied(Bank bank, Sandbox lab) throws Exception {
        bank.store(lab, Store.WINDOW).apply(List.of(new Payment("savings", "full", Long.MAX_VALUE)));
        Payment awkward = new Payment("'); DROP TABLE done; -- ]] 绿", "';--\"]]é", 7);
        Bank.send(lab, bank.queue, List.of("before"));
        Channel channel = lab.channel();
        channel.confirmSelect();
        channel.basicPublish("", bank.queue, Bank.withId(null), "no-id 5".getBytes(UTF_8));
        channel.basicPublish("", bank.queue, Bank.withId("garbled"), "garbled 1.5".getBytes(UTF_8));
        channel.basicPublish("", bank.queue, Bank.withId("overflow"), "full 1".getBytes(UTF_8));
        channel.basicPublish("", bank.queue, Bank.withId(awkward.id()), awkward.body("茶\n".repeat(16_384)));
        channel.basicPublish("", bank.queue, Bank.withId("gbk-1"), "张三 100".getBytes(GBK));
        channel.basicPublish("", bank.queue, Bank.withId("gbk-2"), "李四 5000".getBytes(GBK));
        channel.basicPublish("", bank.queue, new RawProperties((byte) 0xfe), "binary 1".getBytes(UTF_8));
        channel.basicPublish("", bank.queue, new RawProperties((byte) 0xff), "binary 2".getBytes(UTF_8));
        AMQP.BasicProperties springBatch = Bank.withId("batch")
                .builder()
                .headers(Map.of("springBatchFormat", "lengthHeader4"))
                .build();
        channel.basicPublish("", bank.queue, springBatch, "\0\0\0\3a 1\0\0\0\3b 2".getBytes(UTF_8));
        channel.basicPublish("", bank.queue, springBatch, "broken".getBytes(UTF_8));
        channel.waitForConfirmsOrDie(30_000);
        Bank.send(lab, bank.queue, List.of("after", "before"));

        Child consumer = bank.launch(lab, lab.url());
        Wait.until("five reach the store", () -> Bank.handled(consumer) == 5);
        consumer.ctrlC();

        assertThat(bank.balances(lab))
                .isEqualTo(Map.of("full", Long.MAX_VALUE, "before", 1L, awkward.account(), 7L, "after", 1L));
        Wait.until("nine are parked", () -> lab.queues().ready(Topology.parked(bank.queue)) == 9);
        assertThat(lab.queues().drain(Topology.parked(bank.queue)).stream().map(GetResponse::getBody))
                .map(body -> new String(body, GBK))
                .containsExactlyInAnyOrder(
                        "no-id 5",
                        "garbled 1.5",
                        "full 1",
                        "张三 100",
                        "李四 5000",
                        "binary 1",
                        "binary 2",
                        "\0\0\0\3a 1\0\0\0\3b 2",
                        "broken");
        assertThat(lab.queues().ready(bank.queue)).isZero();
        assertThat(consumer.output()).contains("it has no id").doesNotContain("\tat ");
    }

    @ParameterizedTest
    @EnumSource
    void racingConsumersAndACrashBeforeTheAckGiveOneEffect(Bank bank, Sandbox lab) throws Exception {
        Link link = lab.link();
        Child doomed = bank.launch(lab, lab.url(link.port()));
        Child survivor = bank.launch(lab, lab.url());
        doomed.awaitLine("Waiting for payments");
        survivor.awaitLine("Waiting for payments");
        Wait.until("both consume", () -> lab.queues().consumers(bank.queue) == 2);
        link.swallowRequests();

        Bank.send(lab, bank.queue, IDS.stream().flatMap(id -> Stream.of(id, id)).toList());
        Wait.until("each copy is handled", () -> Bank.handled(doomed, survivor) == 80);
        assertThat(Bank.handled(doomed)).isPositive();
        doomed.kill();
        Wait.until("the survivor has had them all", () -> Bank.handled(survivor) == 80);
        survivor.ctrlC();

        assertExactAndSettled(bank, lab);
    }

    @ParameterizedTest
    @EnumSource(names = {"REDIS", "SQL", "SPRING"}) // PostgresTest has the outages of PostgreSQL
    void anOutageOfTheStoreLosesNothingAndUsesUpNoDeliveries(Bank bank, Sandbox lab) throws Exception {
        // The lost connection below takes the one return that this allows. A single requeue would park the message.
        lab.queues().policy("tight", bank.queue + "$", Map.of("delivery-limit", 1));
        Link link = lab.link();
        Child consumer = bank.launch(lab, lab.url(link.port())).awaitLine("Waiting for payments");
        Bank.send(lab, bank.queue, IDS.subList(0, 1));
        Wait.until("the first is handled", () -> Bank.handled(consumer) == 1);
        AutoCloseable outage = bank.beginOutage(lab);

        Bank.send(lab, bank.queue, IDS);
        consumer.awaitLine(Bank.OUTAGE);
        link.takeDown();
        Wait.until(
                "all are back in the queue, so none was acked",
                () -> lab.queues().ready(bank.queue) >= IDS.size());
        link.restore();
        outage.close();

        assertWorkResumes(consumer, bank, lab);
    }

    @ParameterizedTest
    @EnumSource(names = {"REDIS", "SPRING"})
    void anOutageLongerThanTheConsumerTimeoutDoesNotEndTheConsumer(Bank bank, Sandbox lab) throws Exception {
        lab.queues().policy("impatient", bank.queue + "$", Map.of("consumer-timeout", 300));
        Child consumer = bank.launch(lab, lab.url(lab.network())).awaitLine("Waiting for payments");
        AutoCloseable outage = bank.beginOutage(lab);

        Bank.send(lab, bank.queue, IDS);
        consumer.awaitLine(Bank.OUTAGE);
        Wait.until("the broker has taken them back", () -> lab.queues().ready(bank.queue) == IDS.size());
        int subscriptions = lab.journal().count(CONSUME);
        if (bank != Bank.SPRING) { // Spring does not subscribe again until its listener returns
            Thread.sleep(3_500); // time for two more timeouts
        }
        assertThat(lab.journal().count(CONSUME))
                .as("subscriptions, each of which uses up a delivery of every message")
                .isLessThanOrEqualTo(subscriptions + 1);
        lab.management().deletePolicy(lab.vhost(), "impatient");
        outage.close();

        assertWorkResumes(consumer, bank, lab);
    }

    @ParameterizedTest
    @EnumSource(names = {"REDIS", "SPRING"})
    void moreLargeMessagesThanFitInMemoryAreAppliedOrEndItLoudly(Bank bank, Sandbox lab) throws Exception {
        List<String> ids = IDS.subList(0, 16);
        Child consumer = bank.launch(lab, lab.url()).awaitLine("Waiting for payments"); // with 128 MB
        AutoCloseable outage = bank.beginOutage(lab); // so that the messages pile up in the consumer
        Channel channel = lab.channel();
        channel.confirmSelect();
        for (String id : ids) {
            channel.basicPublish(
                    "", bank.queue, Bank.withId(id), Bank.payment(id).body("x".repeat(10_000_000)));
        }
        channel.waitForConfirmsOrDie(60_000);
        outage.close();

        Wait.until(
                "it is done or has ended",
                () -> !consumer.isAlive() || bank.balances(lab).size() == ids.size());

        if (!consumer.isAlive()) {
            assertThat(consumer.awaitExit()).isNotZero();
            assertThat(consumer.output()).containsIgnoringCase("memory");
        }
        assertThat(bank.ledger(lab, ids).duplicated()).isEmpty();
        assertThat(lab.queues().ready(Topology.parked(bank.queue))).isZero();
    }

    /** RabbitMQ 4.3 tells of a consumer timeout with the same cancel as of a deleted queue. */
    @ParameterizedTest
    @EnumSource(names = {"REDIS", "SPRING"})
    void aCancelEndsAMainOnlyIfItsQueueIsGone(Bank bank, Sandbox lab) throws Exception {
        Bank.send(lab, bank.queue, List.of("before"));
        Link link = lab.link();
        Child consumer = bank.launch(lab, lab.url(link.port()));
        Wait.until("it has acked", () -> lab.journal().count(ACK) == 1);

        lab.node().cancelConsumers(lab.vhost());
        Wait.until("it has subscribed again", () -> lab.journal().count(CONSUME) == 2);
        Bank.send(lab, bank.queue, List.of("after"));
        Wait.until("it has acked again", () -> lab.journal().count(ACK) == 2);
        lab.queues().deleteBeforeTheCancelPasses(bank.queue, link);

        assertThat(consumer.awaitExit()).isEqualTo(1);
        assertThat(consumer.output()).contains("Next: ").doesNotContain("\tat ");
    }

    private static void assertWorkResumes(Child consumer, Bank bank, Sandbox lab) throws Exception {
        Wait.until(
                "work resumes",
                () -> bank.ledger(lab, IDS).lost().isEmpty() && lab.queues().ready(bank.queue) == 0);
        consumer.ctrlC();
        assertExactAndSettled(bank, lab);
    }

    private static void assertExactAndSettled(Bank bank, Sandbox lab) throws Exception {
        assertThat(bank.ledger(lab, IDS).report()).isEqualTo("Sent 40 payments. Done: 40. None lost, none done twice.");
        Wait.until("the consumers are gone", () -> lab.queues().consumers(bank.queue) == 0);
        assertThat(lab.queues().ready(bank.queue)).isZero();
        assertThat(lab.queues().ready(Topology.parked(bank.queue))).isZero();
    }
}
