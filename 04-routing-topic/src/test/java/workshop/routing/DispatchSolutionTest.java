package workshop.routing;

import com.rabbitmq.client.Channel;
import workshop.routing.solution.Dispatch;

class DispatchSolutionTest extends DispatchCheck {
    @Override
    Answer answer(Channel channel) throws Exception {
        return new Dispatch(channel)::send;
    }
}
