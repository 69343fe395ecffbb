package workshop.common;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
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

        Wait.until("the queue has it", () -> lab.ready("new") == 1);
        assertThat(lab.drainTexts("new")).containsExactly("!");
    }
}
