package workshop.durability;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import java.io.IOException;
import java.util.function.Consumer;
import workshop.common.Program;
import workshop.common.Subscription;

/** Works at a steady rate until Ctrl-C. Arguments: orders a second (10), prefetch (1). */
public final class Worker {
    private Worker() {}

    public static void main(String[] args) {
        Program.run(broker -> {
            Arguments.atMost(2, args);
            int perSecond = Arguments.number(args, 0, "orders per second", 10);
            int prefetch = Arguments.number(args, 1, "the prefetch", 1);
            Shop.declare(broker, Shop.ORDERS);
            try (Connection connection = broker.connectConsumer("lesson05 worker")) {
                Subscription subscription = consume(connection.createChannel(), Shop.ORDERS, prefetch, pack(perSecond));
                System.out.println("Up to " + perSecond + " a second, with prefetch " + prefetch + ". Ctrl-C stops.");
                Program.awaitCtrlC(subscription);
            }
        });
    }

    /** Acknowledges an order only once the work is done. If the work throws, it stops and hands back what it holds. */
    static Subscription consume(Channel channel, String queue, int prefetch, Consumer<Order> work) throws IOException {
        channel.basicQos(prefetch); // applies to consumers that start after it
        Subscription subscription = new Subscription(channel, (consumerTag, delivery) -> {
            work.accept(Order.received(delivery.getProperties().getMessageId(), delivery.getBody()));
            channel.basicAck(delivery.getEnvelope().getDeliveryTag(), /* multiple= */ false);
        });
        channel.basicConsume(queue, /* autoAck= */ false, subscription);
        return subscription;
    }

    /** The work: it stands for a call to a warehouse that takes only so many orders a second. */
    static Consumer<Order> pack(int perSecond) {
        Pace pace = new Pace(perSecond);
        return order -> {
            pace.awaitTurn();
            System.out.println("Packed: " + order.text());
        };
    }
}
