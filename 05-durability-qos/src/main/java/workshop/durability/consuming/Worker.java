package workshop.durability.consuming;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import java.io.IOException;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import workshop.common.Program;
import workshop.common.Subscription;
import workshop.durability.Arguments;
import workshop.durability.Order;
import workshop.durability.Shop;
import workshop.durability.Warehouse;

/** Works at a steady rate until Ctrl-C. Arguments: orders a second (10), prefetch (1). */
public final class Worker {
    private static final Logger log = LoggerFactory.getLogger(Worker.class);

    private Worker() {}

    public static void main(String[] args) {
        Program.run(broker -> {
            Arguments.atMost(2, args);
            int perSecond = Arguments.number(args, 0, "orders per second", 10);
            int prefetch = Arguments.number(args, 1, "the prefetch", 1);
            Warehouse warehouse = new Warehouse(perSecond);
            Shop.declare(broker);
            try (Connection connection = broker.connectConsumer("lesson05 worker")) {
                Subscription subscription = consume(connection.createChannel(), Shop.ORDERS, prefetch, warehouse::pack);
                System.out.println("Up to " + perSecond + " a second, with prefetch " + prefetch + ". Ctrl-C stops.");
                Program.awaitCtrlC(subscription);
            }
        });
    }

    /**
     * Acknowledges an order only once the work is done. If the work throws, it stops and hands back what it holds. It
     * rejects a message that is no order, so the queue needs a dead-letter exchange, as the shop's has.
     */
    public static Subscription consume(Channel channel, String queue, int prefetch, Consumer<Order> work)
            throws IOException {
        channel.basicQos(prefetch); // applies to consumers that start after it
        Subscription subscription = new Subscription(channel, queue, (consumerTag, delivery) -> {
            long tag = delivery.getEnvelope().getDeliveryTag();
            String id = delivery.getProperties().getMessageId();
            Order order;
            try {
                order = Order.received(id, delivery.getBody());
            } catch (IllegalArgumentException unreadable) {
                log.warn("Parking message {} from {}: {}", id, queue, unreadable.getMessage());
                channel.basicReject(tag, /* requeue= */ false);
                return;
            }
            work.accept(order);
            channel.basicAck(tag, /* multiple= */ false);
        });
        channel.basicConsume(queue, /* autoAck= */ false, subscription);
        return subscription;
    }
}
