package workshop.routing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import workshop.common.Program;
import workshop.common.Subscription;

/** Prints what reaches each of the shop's queues, until Ctrl-C. */
public final class Consumer {
    private Consumer() {}

    public static void main(String[] args) {
        Program.run(broker -> {
            try (Connection connection = broker.connectConsumer("lesson04 consumer")) {
                Channel channel = connection.createChannel();
                Shop.declare(channel);
                channel.basicQos(100);
                List<Subscription> subscriptions = new ArrayList<>();
                for (String queue : Shop.QUEUES) {
                    subscriptions.add(print(channel, queue));
                }
                System.out.println("Waiting for messages. Ctrl-C stops.");
                Program.awaitCtrlC(subscriptions.toArray(Subscription[]::new));
            }
        });
    }

    private static Subscription print(Channel channel, String queue) throws IOException {
        Subscription subscription = new Subscription(channel, (consumerTag, delivery) -> {
            System.out.println(queue + " got: " + new String(delivery.getBody(), UTF_8));
            channel.basicAck(delivery.getEnvelope().getDeliveryTag(), /* multiple= */ false);
        });
        channel.basicConsume(queue, /* autoAck= */ false, subscription);
        return subscription;
    }
}
