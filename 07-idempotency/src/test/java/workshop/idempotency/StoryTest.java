package workshop.idempotency;

import static org.assertj.core.api.Assertions.assertThat;
import static workshop.lab.Narration.say;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.RedisClient;
import workshop.idempotency.payments.Balances;
import workshop.idempotency.payments.Producer;
import workshop.idempotency.payments.SqlConsumer;
import workshop.lab.Child;
import workshop.lab.LabTest;
import workshop.lab.Link;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

/** What {@code ./workshop run 07} shows. */
@LabTest
class StoryTest {
    @Test
    void theSameFaultsSpoilANaiveBalanceAndLeaveOursExact(Sandbox lab) throws Exception {
        RedisClient redis = Bank.redis(lab);
        Channel channel = lab.channel();
        Topology.declarePayments(channel);
        Topology.declareQueue(channel, NaiveConsumer.QUEUE);
        channel.queueBind(NaiveConsumer.QUEUE, Topology.PAYMENTS, "");
        Link link = lab.link();

        say("Three consumers each keep a balance. The naive one acks after its work, but keeps no markers.");
        List<Child> consumers = launchAll(lab, lab.url(link.port()));
        consumers.forEach(consumer -> consumer.awaitLine("Waiting for payments"));

        say("Fault 1: the producer sends two payments twice. Fault 2: the network swallows the consumers' acks.");
        link.swallowRequests();
        lab.launch("producer", Producer.class).awaitSuccess();
        awaitAllHandled(consumers);

        say("The consumers are killed and started again. The broker saw no ack, so it delivers everything again.");
        consumers.forEach(Child::kill);
        consumers = launchAll(lab, lab.url());
        awaitAllHandled(consumers);
        consumers.forEach(Child::ctrlC);

        say("The balance should be 1000 cents.");
        assertThat(Engine.SQLITE
                        .launch(lab, "balances", lab.url(), Balances.class)
                        .awaitSuccess()
                        .lines())
                .contains("Redis: {account-1=1000}", "SQL:   {account-1=1000}");
        String naive = redis.hget(NaiveConsumer.BALANCES, "account-1");
        assertThat(naive).isEqualTo("2400");
        say("The naive consumer has " + naive + ". Ours got the same 24 deliveries, and applied 10.");
    }

    private static List<Child> launchAll(Sandbox lab, String url) throws IOException {
        return List.of(
                Engine.SQLITE.launch(lab, "naive", url, NaiveConsumer.class),
                Engine.SQLITE.launch(lab, "redis", url, RedisConsumer.class),
                Engine.SQLITE.launch(lab, "sql", url, SqlConsumer.class));
    }

    private static void awaitAllHandled(List<Child> consumers) {
        Wait.until("each has handled 12 messages", () -> consumers.stream().allMatch(each -> Bank.handled(each) == 12));
    }
}
