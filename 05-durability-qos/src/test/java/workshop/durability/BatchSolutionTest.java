package workshop.durability;

import com.rabbitmq.client.ConnectionFactory;
import workshop.durability.solution.Batch;

class BatchSolutionTest extends BatchCheck {
    @Override
    Answer answer(ConnectionFactory factory) throws Exception {
        Batch batch = new Batch(factory, QUEUE);
        return new Answer(batch::add, batch::flush);
    }
}
