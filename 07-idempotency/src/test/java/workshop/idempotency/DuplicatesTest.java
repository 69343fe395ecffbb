package workshop.idempotency;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static workshop.lab.journal.Kind.CONFIRM;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.GetResponse;
import java.util.List;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.RedisClient;
import workshop.common.Broker;
import workshop.common.ConfirmedPublisher;
import workshop.lab.LabTest;
import workshop.lab.Link;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

@LabTest
class DuplicatesTest {
    private static final String QUEUE = "lesson07.duplicates";

    @Test
    void aLostConfirmAndAResendMakeTwoCopiesWithOneId(Sandbox lab) throws Exception {
        Topology.declareQueue(lab.channel(), QUEUE);
        Link link = lab.link();
        ConfirmedPublisher publisher =
                lab.closeLater(new ConfirmedPublisher(Broker.at(lab.url(link.port())), "producer"));
        link.before(CONFIRM.of("payment-2"), link::cut);

        publisher.publish("", QUEUE, "payment-1", new byte[0]).join().orThrow();
        publisher.publish("", QUEUE, "payment-2", new byte[0]).join().orThrow();

        List<GetResponse> copies = lab.queues().drain(QUEUE);
        assertThat(copies)
                .extracting(copy -> copy.getProps().getMessageId())
                .containsExactly("payment-1", "payment-2", "payment-2");
        assertThat(copies).noneMatch(copy -> copy.getEnvelope().isRedeliver());
    }

    @Test
    void aCrashBeforeTheAckRepeatsAnAddButNotASet(Sandbox lab) throws Exception {
        Topology.declareQueue(lab.channel(), QUEUE);
        RedisClient redis = Bank.redis(lab);
        lab.queues().publish("", QUEUE, List.of("100"));

        for (boolean redelivered : List.of(false, true)) {
            Wait.until("it is in the queue", () -> lab.queues().ready(QUEUE) == 1);
            Channel channel = lab.channel();
            GetResponse message = channel.basicGet(QUEUE, /* autoAck= */ false);
            String cents = new String(message.getBody(), UTF_8);
            redis.set("lesson07.set", cents);
            redis.incrBy("lesson07.add", Long.parseLong(cents));
            lab.network().link().cut();
            assertThat(message.getEnvelope().isRedeliver()).isEqualTo(redelivered);
        }

        assertThat(redis.mget("lesson07.set", "lesson07.add")).containsExactly("100", "200");
    }
}
