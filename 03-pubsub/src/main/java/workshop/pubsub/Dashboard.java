package workshop.pubsub;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import java.io.IOException;
import java.util.Map;
import java.util.UUID;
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
    static Subscription watch(Channel channel, Consumer<String> handler) throws IOException {
        String queue = "lesson03.dashboard." + UUID.randomUUID();
        channel.queueDeclare(queue, /* durable= */ false, /* exclusive= */ true, /* autoDelete= */ false, Map.of());
        Orders.bind(channel, queue);
        return Subscriber.consume(channel, queue, handler);
    }
}
