package workshop.durability;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ConnectionFactory;
import org.junit.jupiter.api.Test;
import workshop.durability.solution.OrderBook;
import workshop.lab.Sandbox;

class OrderBookSolutionTest extends OrderBookCheck {
    @Override
    Answer answer() {
        return OrderBook::record;
    }

    @Test
    void recordThrowsIfTheQueueIsDeletedJustBeforeThePublish(Sandbox lab) throws Exception {
        Channel other = lab.channel();
        ConnectionFactory factory = lab.factory();
        factory.setTrafficListener(Fixtures.beforeEachPublish(() -> other.queueDelete(OrderBook.QUEUE)));
        Channel channel = factory.newConnection().createChannel();

        assertThatThrownBy(() -> OrderBook.record(channel, "1", "order 1")).hasMessageContaining("came back");
    }
}
