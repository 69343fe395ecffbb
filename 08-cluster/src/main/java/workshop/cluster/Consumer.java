package workshop.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import java.io.IOException;
import workshop.common.Program;
import workshop.common.Subscription;

/** Prints each order until Ctrl-C, and moves to another node when its own is lost. */
public final class Consumer {
    /** What to do with an order. After a failover it may see one again, so it should be idempotent. */
    public interface Handler {
        void handle(String order);
    }

    private Consumer() {}

    public static void main(String[] args) {
        Program.run(broker -> {
            try (Connection connection = broker.connectConsumer("lesson08 consumer")) {
                Subscription subscription = consume(connection, order -> System.out.println("Received: " + order));
                System.out.println("Waiting for orders on port " + connection.getPort() + ". Ctrl-C stops.");
                Program.awaitCtrlC(subscription);
            }
        });
    }

    /** A connection with automatic recovery repeats these steps on the next node. */
    static Subscription consume(Connection connection, Handler handler) throws IOException {
        Channel channel = connection.createChannel();
        Orders.declare(channel);
        channel.basicQos(100);
        Subscription subscription = new Subscription(channel, (consumerTag, delivery) -> {
            handler.handle(new String(delivery.getBody(), UTF_8));
            channel.basicAck(delivery.getEnvelope().getDeliveryTag(), /* multiple= */ false);
        });
        channel.basicConsume(Orders.QUEUE, /* autoAck= */ false, subscription);
        return subscription;
    }
}
