package workshop.simple;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.GetResponse;
import java.util.List;

/** What must hold for the messages that an answer has put into a queue. */
final class Stored {
    private Stored() {}

    static void expectToLast(List<GetResponse> messages) {
        for (GetResponse message : messages) {
            assertThat(message.getProps().getDeliveryMode())
                    .withFailMessage("The messages are not persistent, so a restart of the broker would lose them.")
                    .isEqualTo(2);
            assertThat(message.getProps().getExpiration())
                    .withFailMessage("The messages have an expiration, so they are lost if the consumer comes late.")
                    .isNull();
        }
    }
}
