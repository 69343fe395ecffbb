package workshop.deadletter.deadline;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import java.io.IOException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import redis.clients.jedis.RedisClient;
import workshop.common.Program;
import workshop.common.Redis;
import workshop.common.Subscription;
import workshop.deadletter.Malformed;
import workshop.deadletter.Topology;

/** Cancels each order that is still unpaid at its deadline, until Ctrl-C. */
public final class Canceller {
    private static final Logger log = LoggerFactory.getLogger(Canceller.class);

    private Canceller() {}

    public static void main(String[] args) {
        Program.run(broker -> {
            try (Connection connection = broker.connectConsumer("lesson06 canceller");
                    RedisClient redis = Redis.fromEnvironment()) {
                Channel channel = connection.createChannel();
                Topology.SHOP.declare(channel);
                System.out.println("Waiting for deadlines. Ctrl-C stops.");
                Program.awaitCtrlC(consume(channel, new Orders(redis)));
            }
        });
    }

    /** While Redis is down, the subscription holds the deadline and tries it again, with longer and longer pauses. */
    public static Subscription consume(Channel channel, Orders orders) throws IOException {
        channel.basicQos(1);
        Subscription subscription =
                new Subscription(channel, Topology.DEADLINES, Orders::isOutage, (consumerTag, delivery) -> {
                    long tag = delivery.getEnvelope().getDeliveryTag();
                    try {
                        orders.deadlinePassed(delivery.getBody());
                    } catch (Malformed e) {
                        log.warn("Parking a deadline: {}", e.getMessage());
                        channel.basicReject(tag, /* requeue= */ false);
                        return;
                    }
                    channel.basicAck(tag, /* multiple= */ false);
                });
        channel.basicConsume(Topology.DEADLINES, /* autoAck= */ false, subscription);
        return subscription;
    }
}
