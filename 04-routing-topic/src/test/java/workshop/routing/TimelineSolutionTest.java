package workshop.routing;

import com.rabbitmq.client.Channel;
import workshop.routing.solution.Timeline;

class TimelineSolutionTest extends TimelineCheck {
    @Override
    Partitioner partitioner() {
        return Timeline::partitionOf;
    }

    @Override
    void declare(Channel channel, String queue) throws Exception {
        Timeline.declare(channel, queue);
    }
}
