package workshop.pubsub;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import java.io.IOException;
import java.util.Map;
import java.util.function.Consumer;
import workshop.common.Problem;
import workshop.common.Program;
import workshop.common.Subscription;
import workshop.common.Text;

/** A service that must see every order, also those placed while it is down. The argument names it, by default email. */
public final class Subscriber {
    /** Prefetched events wait in the heap, and each may be 16 MiB. If yours are small, a higher number is faster. */
    public static final int PREFETCH = 2;

    private Subscriber() {}

    public static void main(String[] args) {
        Program.run(broker -> {
            String service = args.length == 0 ? "email" : String.join(" ", args);
            if (!service.matches("[\\p{L}\\p{M}\\p{N}._-]{1,50}")) {
                throw new Problem(
                        "'" + service
                                + "' is not a service name: one word of up to 50 letters, digits, '.', '_' or '-'.",
                        "name one service, as in Subscriber invoices");
            }
            try (Connection connection = broker.connectConsumer("lesson03 " + service)) {
                Subscription subscription = subscribe(
                        connection.createChannel(), service, event -> System.out.println("Received: " + event));
                System.out.println("Subscribed as " + service + ". Ctrl-C stops.");
                Program.awaitCtrlC(subscription);
            }
        });
    }

    /** A durable subscription: the queue is named after the service, and outlives its consumers. */
    public static Subscription subscribe(Channel channel, String service, Consumer<String> handler) throws IOException {
        String queue = "lesson03.orders." + service;
        Map<String, Object> arguments = Map.of("x-queue-type", "classic"); // whatever the broker's default is
        channel.queueDeclare(queue, /* durable= */ true, /* exclusive= */ false, /* autoDelete= */ false, arguments);
        Orders.bind(channel, queue);
        return consume(channel, queue, handler);
    }

    /**
     * Acknowledges each event once it is handled. If the handler throws, this stops and the event stays queued. A body
     * that is not UTF-8 reaches the handler in hex, and marked as such.
     */
    public static Subscription consume(Channel channel, String queue, Consumer<String> handler) throws IOException {
        channel.basicQos(PREFETCH);
        Subscription subscription = new Subscription(channel, queue, (consumerTag, delivery) -> {
            handler.accept(Text.show(delivery.getBody()));
            channel.basicAck(delivery.getEnvelope().getDeliveryTag(), /* multiple= */ false);
        });
        channel.basicConsume(queue, /* autoAck= */ false, subscription);
        return subscription;
    }
}
