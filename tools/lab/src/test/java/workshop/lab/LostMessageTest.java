package workshop.lab;

import static com.rabbitmq.client.MessageProperties.PERSISTENT_TEXT_PLAIN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static workshop.lab.journal.Kind.PUBLISH;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ShutdownSignalException;
import org.junit.jupiter.api.Test;

/** The example in docs/your-service.md. */
@LabTest
class LostMessageTest {
    @Test
    void aMessageThatIsLostOnTheWayIsNotCalledSent(Sandbox lab) throws Exception {
        Channel channel = lab.channel();
        channel.queueDeclare("orders", true, false, false, null);
        channel.confirmSelect();
        Link link = lab.network().link();
        link.before(PUBLISH.of("order 2"), link::cut);

        send(channel, "order 1");
        assertThatThrownBy(() -> send(channel, "order 2")).isInstanceOf(ShutdownSignalException.class);

        assertThat(lab.queues().drainTexts("orders")).containsExactly("order 1");
    }

    /** Your own code goes here. */
    private static void send(Channel channel, String text) throws Exception {
        channel.basicPublish("", "orders", PERSISTENT_TEXT_PLAIN, text.getBytes(UTF_8));
        channel.waitForConfirmsOrDie(30_000);
    }
}
