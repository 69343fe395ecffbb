package workshop.deadletter.parking;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Envelope;
import com.rabbitmq.client.GetResponse;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The headers of RabbitMQ 4.3 are as its source writes them. */
class ParkedMessageTest {
    @Test
    void aCountThatTheBrokerHidesIsTakenToBePastEveryLimit() {
        Map<String, Object> deadLetter = Map.of("x-death", List.of());
        Map<String, Object> seenBefore = Map.of("x-death", List.of(), "x-delivery-count", 5, "x-acquired-count", 1);

        assertThat(returns("4.3.5", deadLetter, /* redelivered= */ false)).isEqualTo(Integer.MAX_VALUE);
        assertThat(returns("4.3.5", seenBefore, /* redelivered= */ true)).isEqualTo(5);
        assertThat(returns("4.3.5", Map.of(), /* redelivered= */ false)).isZero();
        assertThat(returns("4.2.5", deadLetter, /* redelivered= */ false)).isZero();
    }

    private static long returns(String version, Map<String, Object> headers, boolean redelivered) {
        var properties = new AMQP.BasicProperties.Builder().headers(headers).build();
        GetResponse taken = new GetResponse(new Envelope(1, redelivered, "", ""), properties, new byte[0], 0);
        return new ParkedMessage("parked", taken, version).returns;
    }
}
