package workshop.simple;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import java.io.IOException;
import workshop.common.Program;
import workshop.common.Subscription;
import workshop.common.Text;

/** Prints each message until Ctrl-C. */
public final class Consumer {
    /** What to do with a message. A body that is not UTF-8 comes as hexadecimal digits, so no byte is lost. */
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
        channel.basicQos(1); // one message at a time: each may be 16 MiB, and the client keeps it in memory
        Subscription subscription = new Subscription(channel, Hello.QUEUE, (consumerTag, delivery) -> {
            handler.handle(Text.show(delivery.getBody()));
            channel.basicAck(delivery.getEnvelope().getDeliveryTag(), /* multiple= */ false);
        });
        channel.basicConsume(Hello.QUEUE, /* autoAck= */ false, subscription);
        return subscription;
    }
}
