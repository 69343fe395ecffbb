package workshop.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ConnectionFactory;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;

/** The faults are real: every proof that uses one rests on this. */
@LabTest
class FaultsTest {
    private static final String QUEUE = "orders";

    @Test
    void aFrozenNodeIsSilentAndAKilledOneComesBackOnItsPortWithItsData(Sandbox lab) throws Exception {
        Channel channel = lab.channel();
        channel.queueDeclare(QUEUE, true, false, false, Map.of("x-queue-type", "quorum"));
        channel.confirmSelect();

        lab.node().freeze();
        channel.basicPublish("", QUEUE, null, new byte[] {'a'});
        assertThatThrownBy(() -> channel.waitForConfirms(300)).isInstanceOf(TimeoutException.class);
        lab.node().thaw();
        assertThat(channel.waitForConfirms(30_000)).isTrue();

        lab.node().saveNewQuorumQueues();
        lab.node().kill();
        Wait.until("the client notices", () -> !channel.isOpen());
        lab.node().start();
        Wait.until("the message is back", () -> lab.queues().ready(QUEUE) == 1);

        // Nor does a restart that ends RabbitMQ's dead-letter workers spoil the next test.
        lab.node().run("rabbitmqctl", "eval", "supervisor:terminate_child(rabbit_sup, rabbit_fifo_dlx_sup).");
        Map<String, Object> atLeastOnce = Map.of(
                "x-queue-type", "quorum",
                "x-dead-letter-exchange", "",
                "x-dead-letter-strategy", "at-least-once",
                "x-overflow", "reject-publish");

        try (Sandbox next = Sandbox.open(1)) {
            assertThat(next.channel()
                            .queueDeclare(QUEUE, true, false, false, atLeastOnce)
                            .getQueue())
                    .isEqualTo(QUEUE);
        }
    }

    @Test
    void aLinkSwallowsEitherDirectionAndIsCut(Sandbox lab) throws Exception {
        Link link = lab.link();
        ConnectionFactory factory = lab.factory();
        factory.setPort(link.port());
        Channel channel = factory.newConnection().createChannel();
        channel.queueDeclare(QUEUE, true, false, false, Map.of());
        channel.confirmSelect();

        link.swallowReplies();
        channel.basicPublish("", QUEUE, null, new byte[] {'a'});
        Wait.until("it arrives", () -> lab.queues().ready(QUEUE) == 1);
        assertThatThrownBy(() -> channel.waitForConfirms(200)).isInstanceOf(TimeoutException.class);
        link.swallowRequests();
        channel.basicPublish("", QUEUE, null, new byte[] {'b'});
        assertThatThrownBy(() -> channel.waitForConfirms(200)).isInstanceOf(TimeoutException.class);
        link.cut();

        Wait.until("the client notices", () -> !channel.isOpen());
        assertThat(lab.queues().drainTexts(QUEUE)).isEqualTo(List.of("a"));
    }

    @Test
    void theBrokerRefusesWhatVersion43Refuses(Sandbox lab) {
        assertThatThrownBy(() -> lab.channel().queueDeclare(QUEUE, false, false, false, Map.of()))
                .isInstanceOf(IOException.class)
                .hasStackTraceContaining("transient_nonexcl_queues");
    }
}
