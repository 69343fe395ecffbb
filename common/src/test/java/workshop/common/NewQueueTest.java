package workshop.common;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import workshop.lab.LabTest;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

@LabTest
class NewQueueTest {
    private static final Map<String, Object> QUORUM = Map.of("x-queue-type", "quorum");

    @Test
    void aBrokerKilledRightAfterTheFirstConfirmOfANewQuorumQueueKeepsTheMessage(Sandbox lab) throws Exception {
        Broker broker = Broker.at(lab.url());
        lab.closeLater(broker.connectPublisher("declarer"))
                .createChannel()
                .queueDeclare("new", true, false, false, QUORUM);
        ConfirmedPublisher publisher = lab.closeLater(new ConfirmedPublisher(broker, "publisher"));

        publisher.publish("", "new", "1", new byte[] {'!'}).join().orThrow();
        lab.node().kill();
        lab.node().start();

        Wait.until("the queue has it", () -> lab.queues().ready("new") == 1);
        assertThat(lab.queues().drainTexts("new")).containsExactly("!");
    }

    @Test
    void onlyAPublishThatCouldReachANewQueueIsHeldAlsoWhenItWasDeletedAndDeclaredAgain(Sandbox lab) throws Exception {
        Broker broker = Broker.at(lab.url());
        Channel channel = lab.closeLater(broker.connectPublisher("declarer")).createChannel();
        NewQueueGuard guard = broker.settings.guard;
        channel.queueDeclare("new", true, false, false, QUORUM);
        CompletableFuture<?> firstWait = guard.whenSafe("", "new");
        assertThat(guard.whenSafe("", "old")).isSameAs(NewQueueGuard.NO_WAIT);
        assertThat(guard.whenSafe("amq.fanout", "")).isSameAs(NewQueueGuard.NO_WAIT);
        channel.queueBind("new", "amq.fanout", "");
        guard.whenSafe("amq.fanout", "").join();
        assertThat(firstWait).isDone();

        lab.queues().publish("", "new", List.of("order 1"));
        channel.queueDeclare("new", true, false, false, QUORUM);
        assertThat(guard.whenSafe("", "new"))
                .as("it is in use, so it is the same queue")
                .isSameAs(firstWait);

        lab.channel().queueDelete("new");
        channel.queueDeclare("new", true, false, false, QUORUM);
        assertThat(guard.whenSafe("", "new")).isNotSameAs(firstWait);
    }
}
