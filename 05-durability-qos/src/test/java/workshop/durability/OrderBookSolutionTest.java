package workshop.durability;

import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static workshop.lab.journal.Kind.PUBLISH;

import com.rabbitmq.client.Channel;
import org.junit.jupiter.api.Test;
import workshop.durability.solution.OrderBook;
import workshop.lab.Sandbox;

class OrderBookSolutionTest extends OrderBookCheck {
    @Override
    Class<?> answer() {
        return OrderBook.class;
    }

    @Test
    void recordThrowsIfTheQueueIsDeletedJustBeforeThePublish(Sandbox lab) throws Exception {
        Channel channel = lab.channel();
        lab.network().before(PUBLISH, () -> lab.management().deleteQueue(lab.vhost(), OrderBook.QUEUE));

        assertThatThrownBy(() -> OrderBook.record(channel, "1", "order 1")).hasMessageContaining("came back");
    }
}
