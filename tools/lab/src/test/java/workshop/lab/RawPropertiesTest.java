package workshop.lab;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.impl.LongStringHelper;
import java.time.Instant;
import java.util.Date;
import java.util.Map;
import org.junit.jupiter.api.Test;

@LabTest
class RawPropertiesTest {
    @Test
    void theIdIsOfAnyBytesAndTheOtherPropertiesArriveAsTheyWere(Sandbox lab) throws Exception {
        var others = new AMQP.BasicProperties.Builder()
                .contentType("text/plain")
                .contentEncoding("gzip")
                .headers(Map.of("from", LongStringHelper.asLongString("Rome")))
                .deliveryMode(2)
                .priority(3)
                .correlationId("c-1")
                .replyTo("answers")
                .expiration("600000")
                .timestamp(Date.from(Instant.ofEpochSecond(1_000)))
                .type("order")
                .userId("guest")
                .appId("shop");
        Channel channel = lab.channel();
        channel.confirmSelect();
        String queue = channel.queueDeclare().getQueue();

        channel.basicPublish("", queue, new RawProperties(others.build(), (byte) 'a', (byte) 0xff), new byte[0]);
        channel.waitForConfirmsOrDie(30_000);

        assertThat(channel.basicGet(queue, true).getProps())
                .isEqualTo(others.messageId("a\uFFFD").build());
    }
}
