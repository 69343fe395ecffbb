package workshop.durability.spill;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import java.io.IOException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import workshop.common.Outage;
import workshop.common.Program;
import workshop.common.Subscription;
import workshop.durability.Arguments;
import workshop.durability.Shop;

/** Moves orders from the queue into lesson05.db as fast as it can, until Ctrl-C. {@link Drain} works them off. */
public final class Spill {
    private static final Logger log = LoggerFactory.getLogger(Spill.class);

    private Spill() {}

    public static void main(String[] args) {
        Program.run(broker -> {
            Arguments.atMost(0, args);
            Shop.declare(broker);
            try (Backlog backlog = Outage.waitOut(() -> new Backlog(Backlog.FILE), Backlog::isLocked, () -> false);
                    Connection connection = broker.connectConsumer("lesson05 spill")) {
                Subscription subscription = spill(connection.createChannel(), backlog);
                System.out.println("Moving orders into " + Backlog.FILE + " as process "
                        + ProcessHandle.current().pid() + ". Ctrl-C stops.");
                Program.awaitCtrlC(subscription);
            }
        });
    }

    /**
     * The commit comes before the ack, so at every moment the broker or the file has the message. While the file is
     * locked, the subscription holds the message and tries again.
     */
    public static Subscription spill(Channel channel, Backlog backlog) throws IOException {
        channel.basicQos(100);
        Subscription subscription =
                new Subscription(channel, Shop.ORDERS, Backlog::isLocked, (consumerTag, delivery) -> {
                    long tag = delivery.getEnvelope().getDeliveryTag();
                    try {
                        backlog.add(delivery.getProperties(), delivery.getBody());
                        channel.basicAck(tag, /* multiple= */ false);
                    } catch (IllegalArgumentException altered) {
                        String id = delivery.getProperties().getMessageId();
                        log.warn("Parking message {} from {}: {}", id, Shop.ORDERS, altered.getMessage());
                        channel.basicReject(tag, /* requeue= */ false); // the broker's own copy is still whole
                    }
                });
        channel.basicConsume(Shop.ORDERS, /* autoAck= */ false, subscription);
        return subscription;
    }
}
