package workshop.pubsub;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import java.io.IOException;
import java.util.Map;
import java.util.function.Consumer;
import workshop.common.Program;
import workshop.common.Subscription;

/** Shows orders as they happen, until Ctrl-C. What happens while it is off is of no interest to it. */
public final class Dashboard {
    private Dashboard() {}

    public static void main(String[] args) {
        Program.run(broker -> {
            try (Connection connection = broker.connectConsumer("lesson03 dashboard")) {
                Subscription subscription =
                        watch(connection.createChannel(), event -> System.out.println("Live: " + event));
                System.out.println("Watching. Ctrl-C stops.");
                Program.awaitCtrlC(subscription);
            }
        });
    }

    /** A temporary subscription: the broker deletes an exclusive queue when its connection ends. */
    public static Subscription watch(Channel channel, Consumer<String> handler) throws IOException {
        // The empty name asks the broker for a new one, and again at each reconnect. A name of our own would stay
        // locked by the old connection until the broker notices that it is dead.
        Map<String, Object> arguments = Map.of("x-queue-type", "classic");
        String queue = channel.queueDeclare(
                        "", /* durable= */ false, /* exclusive= */ true, /* autoDelete= */ false, arguments)
                .getQueue();
        Orders.bind(channel, queue);
        return Subscriber.consume(channel, queue, handler);
    }
}
