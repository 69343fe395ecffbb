package workshop.durability;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static workshop.durability.BatchCaller.QUEUE;

import org.junit.jupiter.api.Test;
import workshop.durability.solution.Batch;
import workshop.lab.Sandbox;

class BatchSolutionTest extends BatchCheck {
    @Override
    Class<?> answer() {
        return Batch.class;
    }

    @Test
    void flushThrowsWhileTheQueueIsGoneAndKeepsTheOrders(Sandbox lab) throws Exception {
        lab.queues().channel().queueDelete(QUEUE);
        try (Batch batch = new Batch(lab.factory(), QUEUE)) {
            batch.add("order 1");
            assertThatThrownBy(() -> batch.add("x".repeat(256))).hasMessageContaining("255 bytes");
            assertThatThrownBy(batch::flush).hasMessageContaining("came back");

            Fixtures.declareClassic(lab, QUEUE, 0);
            batch.flush();
        }

        assertThat(lab.queues().drainTexts(QUEUE)).containsExactly("order 1");
    }
}
