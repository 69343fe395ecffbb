package workshop.simple;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import java.io.IOException;
import workshop.common.Program;
import workshop.common.Subscription;

/** Prints each message until Ctrl-C. */
public final class Consumer {
    /** What to do with a message. */
    public interface Handler {
        void handle(String text);
    }

    private Consumer() {}

    public static void main(String[] args) {
        Program.run(broker -> {
            try (Connection connection = broker.connectConsumer("lesson01 consumer")) {
                Subscription subscription =
                        consume(connection.createChannel(), text -> System.out.println("Received: " + text));
                System.out.println("Waiting for messages. Ctrl-C stops.");
                Program.awaitCtrlC(subscription);
            }
        });
    }

    /** Returns at once. Messages then arrive on one of the client's own threads. */
    public static Subscription consume(Channel channel, Handler handler) throws IOException {
        Hello.declare(channel);
        channel.basicQos(100); // at most this many messages are here and unacknowledged
        Subscription subscription = new Subscription(channel, (consumerTag, delivery) -> {
            handler.handle(new String(delivery.getBody(), UTF_8));
            channel.basicAck(delivery.getEnvelope().getDeliveryTag(), /* multiple= */ false);
        });
        channel.basicConsume(Hello.QUEUE, /* autoAck= */ false, subscription);
        return subscription;
    }
}
