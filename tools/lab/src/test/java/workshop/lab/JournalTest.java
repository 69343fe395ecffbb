package workshop.lab;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static workshop.lab.journal.Kind.ACK;
import static workshop.lab.journal.Kind.CLOSE_CHANNEL;
import static workshop.lab.journal.Kind.CONFIRM;
import static workshop.lab.journal.Kind.DECLARE_QUEUE;
import static workshop.lab.journal.Kind.DELIVER;
import static workshop.lab.journal.Kind.NACK;
import static workshop.lab.journal.Kind.PUBLISH;
import static workshop.lab.journal.Kind.REQUEUE;
import static workshop.lab.journal.Kind.RETURN;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.http.client.domain.UserPermissions;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import workshop.lab.journal.Event;
import workshop.lab.journal.Message;
import workshop.lab.journal.Story;

@LabTest
class JournalTest {
    static final String QUEUE = "orders";

    @Test
    void eachConfirmNackAndReturnFindsItsPublish(Sandbox lab) throws Exception {
        Channel channel = lab.channel();
        channel.queueDeclare(QUEUE, true, false, false, Map.of("x-max-length", 200, "x-overflow", "reject-publish"));
        channel.confirmSelect();

        publish(channel, Ledger.ids("order ", 202));
        channel.basicPublish("", "nowhere", /* mandatory= */ true, null, "stray".getBytes(UTF_8));
        assertThat(channel.waitForConfirms(30_000)).isFalse();

        assertThat(names(lab, CONFIRM)).hasSize(201).containsAll(Ledger.ids("order ", 200));
        assertThat(names(lab, NACK)).containsExactlyInAnyOrder("order 201", "order 202");
        assertThat(names(lab, RETURN)).containsExactly("stray");
        assertThat(lab.journal().events(CONFIRM))
                .allMatch(confirm -> confirm.answers().number() < confirm.number());
    }

    @Test
    void aCommitConfirmsWhatWasNotRolledBack(Sandbox lab) throws Exception {
        Channel channel = declared(lab.channel());
        channel.txSelect();

        publish(channel, List.of("dropped"));
        channel.txRollback();
        publish(channel, List.of("kept"));
        channel.txCommit();

        assertThat(names(lab, CONFIRM)).containsExactly("kept");
    }

    @Test
    void eachAckFindsItsDeliveriesAndTheRestGoBack(Sandbox lab) throws Exception {
        Channel channel = declared(lab.channel());
        lab.queues().publish("", QUEUE, Ledger.ids("order ", 5));
        channel.basicConsume(QUEUE, /* autoAck= */ false, (tag, delivery) -> {}, tag -> {});
        Wait.until("all are delivered", () -> lab.journal().count(DELIVER) == 5);

        channel.basicReject(2, /* requeue= */ false);
        channel.basicAck(3, /* multiple= */ true);
        assertThat(names(lab, ACK)).containsExactly("order 1", "order 3");
        assertThat(lab.journal().unacked()).isEqualTo(2);

        channel.basicAck(3, /* multiple= */ false);
        Wait.until("RabbitMQ closes the channel", () -> !channel.isOpen());
        assertThat(lab.journal().count(ACK)).isEqualTo(2);
        assertThat(lab.journal().events(CLOSE_CHANNEL).get(0).toString()).contains("unknown delivery tag");
        assertThat(lab.journal().events(REQUEUE))
                .hasSize(2)
                .allMatch(event -> event.isInferred() && event.queue().equals(QUEUE));
        assertThat(lab.journal().unacked()).isZero();
    }

    @Test
    void aQueueThatRabbitMqNamesHasItsRealNameAndAnAutomaticAckIsInferred(Sandbox lab) throws Exception {
        Channel channel = lab.channel();
        String queue = channel.queueDeclare().getQueue();
        lab.queues().publish("", queue, List.of("news"));

        channel.basicGet("", /* autoAck= */ true);

        assertThat(lab.journal().events(DECLARE_QUEUE.or(DELIVER).or(ACK)))
                .map(Event::queue)
                .containsExactly(queue, queue, queue);
        assertThat(lab.journal().events(ACK)).allMatch(Event::isInferred);
    }

    @Test
    void noPasswordIsKeptAndLargeMessagesAreCapped(Sandbox lab) throws Exception {
        lab.management().createUser("clerk", "s3cret-word".toCharArray(), List.of());
        lab.management().updatePermissions(lab.vhost(), "clerk", new UserPermissions(".*", ".*", ".*"));
        ConnectionFactory factory = lab.factory();
        factory.setUsername("clerk");
        factory.setPassword("s3cret-word");
        Channel channel = declared(factory.newConnection().createChannel());
        var properties = new AMQP.BasicProperties.Builder()
                .messageId("large")
                .headers(Map.of("note", "x".repeat(100_000)))
                .build();

        channel.basicPublish("", QUEUE, properties, new byte[3_000_000]);
        assertThatThrownBy(() -> channel.queueDeclarePassive("missing")).isInstanceOf(IOException.class);

        assertThat(lab.journal().events())
                .noneMatch(event -> (event + " " + event.method()).contains("s3cret-word"))
                .noneMatch(event -> event.method() instanceof AMQP.Connection.StartOk);
        Message kept = lab.journal().events(PUBLISH).get(0).message();
        assertThat(kept.size()).isEqualTo(3_000_000);
        assertThat(kept.start()).hasSize(Message.BODY_BYTES_KEPT);
        assertThat(kept.properties().getHeaders()).isNull();
        Wait.until("it is queued", () -> lab.queues().ready(QUEUE) == 1);
        assertThat(lab.queues().drain(QUEUE).get(0).getBody()).hasSize(3_000_000);
    }

    @Test
    void aStoryFollowsTheMessageThatAFailureNames(Sandbox lab) throws Exception {
        Channel channel = declared(lab.factory().newConnection("till").createChannel());
        publish(channel, List.of("order 1", "order 12", "\033[2J"));
        lab.network().link().swallowRequests();
        publish(channel, List.of("order 12"));
        List<Event> events = lab.journal().events();

        assertThat(Story.behind("Lost: order 12, order 1.", events))
                .containsExactly(
                        "till publishes \"order 12\" to orders",
                        "the link starts to lose what the client sends",
                        "till publishes \"order 12\" to orders (lost on the network)");
        assertThat(Story.behind("Something else.", events)).contains("till publishes \"?[2J\" to orders");
    }

    static Channel declared(Channel channel) throws IOException {
        channel.queueDeclare(QUEUE, true, false, false, Map.of());
        return channel;
    }

    static void publish(Channel channel, List<String> texts) throws IOException {
        for (String text : texts) {
            channel.basicPublish("", QUEUE, null, text.getBytes(UTF_8));
        }
    }

    static List<String> names(Sandbox lab, Predicate<Event> wanted) {
        return lab.journal().events(wanted).stream()
                .map(event -> event.message().name())
                .toList();
    }
}
