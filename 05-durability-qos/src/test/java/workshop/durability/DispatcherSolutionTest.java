package workshop.durability;

import com.rabbitmq.client.Channel;
import java.util.List;
import workshop.durability.solution.Dispatcher;

class DispatcherSolutionTest extends DispatcherCheck {
    @Override
    void dispatch(Channel channel, List<Parcel> parcels) throws Exception {
        Dispatcher.dispatch(
                channel,
                parcels.stream()
                        .map(p -> new Dispatcher.Parcel(p.orderId(), p.region(), p.label()))
                        .toList());
    }
}
