package workshop.routing;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import workshop.common.Program;
import workshop.common.Subscription;
import workshop.common.Text;

/** Prints what reaches each of the shop's queues, until Ctrl-C. */
public final class Consumer {
    private Consumer() {}

    public static void main(String[] args) {
        Program.run(broker -> {
            try (Connection connection = broker.connectConsumer("lesson04 consumer")) {
                Shop.declare(connection.createChannel());
                List<Subscription> subscriptions = new ArrayList<>();
                for (String queue : Shop.QUEUES) {
                    subscriptions.add(consume(connection.createChannel(), queue));
                }
                System.out.println("Waiting for messages. Ctrl-C stops.");
                Program.awaitCtrlC(subscriptions.toArray(Subscription[]::new));
            }
        });
    }

    /** On a channel of its own: the client keeps a shared channel's handled messages in the heap for longer. */
    private static Subscription consume(Channel channel, String queue) throws IOException {
        channel.basicQos(1); // a prefetched message waits in the heap, and may be 16 MiB
        Subscription subscription = new Subscription(channel, queue, (consumerTag, delivery) -> {
            print(queue, delivery.getBody());
            channel.basicAck(delivery.getEnvelope().getDeliveryTag(), /* multiple= */ false);
        });
        channel.basicConsume(queue, /* autoAck= */ false, subscription);
        return subscription;
    }

    /** One at a time, since turning a body into text takes several times its size. */
    private static synchronized void print(String queue, byte[] body) {
        System.out.println(queue + " got: " + Text.show(body));
    }
}
