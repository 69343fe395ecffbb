package workshop.simple;

import com.rabbitmq.client.Channel;
import java.util.function.Consumer;
import workshop.simple.solution.Postbox;

class PostboxSolutionTest extends PostboxCheck {
    @Override
    void send(Channel channel, String queue, byte[] body) throws Exception {
        Postbox.send(channel, queue, body);
    }

    @Override
    void receive(Channel channel, String queue, Consumer<byte[]> work, Consumer<String> onStop) throws Exception {
        Postbox.receive(channel, queue, work, onStop);
    }
}
