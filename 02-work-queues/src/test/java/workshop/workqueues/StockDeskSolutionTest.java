package workshop.workqueues;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import workshop.workqueues.solution.StockDesk;

class StockDeskSolutionTest extends StockDeskCheck {
    @Override
    Desk answer(Channel requests, Channel replies) throws IOException {
        return new StockDesk(requests, replies)::ask;
    }
}
