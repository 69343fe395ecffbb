package workshop.durability;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import workshop.durability.solution.Receipts;
import workshop.lab.Sandbox;

class ReceiptsSolutionTest extends ReceiptsCheck {
    @Override
    Answer answer(Consumer<String> onAccepted, Consumer<String> onRefused) {
        Receipts receipts = new Receipts(onAccepted, onRefused);
        return new Answer(receipts, receipts::expect);
    }

    @Test
    void anOrderThatReachedNoQueueIsRefused(Sandbox lab) throws Exception {
        List<String> told = new CopyOnWriteArrayList<>();
        Receipts receipts = new Receipts(order -> told.add("accepted " + order), order -> told.add("refused " + order));
        Fixtures.declareClassic(lab, "open", 0);
        Channel channel = lab.channel();
        channel.addConfirmListener(receipts);
        channel.addReturnListener(receipts::handleReturn);
        channel.confirmSelect();

        for (String queue : List.of("missing", "open")) {
            receipts.expect(channel.getNextPublishSeqNo(), queue);
            channel.basicPublish("", queue, /* mandatory= */ true, Fixtures.withId(queue), new byte[0]);
        }
        channel.waitForConfirmsOrDie(30_000);

        assertThat(told).containsExactlyInAnyOrder("refused missing", "accepted open");
    }
}
