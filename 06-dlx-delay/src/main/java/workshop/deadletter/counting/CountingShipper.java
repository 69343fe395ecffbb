package workshop.deadletter.counting;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.Delivery;
import java.io.IOException;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import redis.clients.jedis.RedisClient;
import workshop.common.Program;
import workshop.common.Redis;
import workshop.common.Subscription;
import workshop.deadletter.Copies;
import workshop.deadletter.Topology;
import workshop.deadletter.parcel.Courier;
import workshop.deadletter.parcel.DemoCourier;
import workshop.deadletter.parcel.Parcel;

/** Ships parcels until Ctrl-C, with no delays: it requeues a failure, and counts the attempts in Redis. */
public final class CountingShipper {
    public static final int MAX_ATTEMPTS = 3;

    private static final Logger log = LoggerFactory.getLogger(CountingShipper.class);
    /** One script, so that no crash can leave a counter that never expires. */
    private static final String COUNT = """
            local attempt = redis.call('INCR', KEYS[1])
            redis.call('EXPIRE', KEYS[1], 86400)
            return attempt
            """;

    private final Channel channel;
    private final RedisClient redis;
    private final Courier courier;

    public CountingShipper(Channel channel, RedisClient redis, Courier courier) {
        this.channel = channel;
        this.redis = redis;
        this.courier = courier;
    }

    public static void main(String[] args) {
        Program.run(broker -> {
            Courier courier = new DemoCourier(args);
            try (Connection connection = broker.connectConsumer("lesson06 counting shipper");
                    RedisClient redis = Redis.fromEnvironment()) {
                Channel channel = connection.createChannel();
                Topology.SHOP.declare(channel);
                System.out.println("Waiting for parcels. Ctrl-C stops.");
                Program.awaitCtrlC(new CountingShipper(channel, redis, courier).consume(Topology.SHIPMENTS));
            }
        });
    }

    /** The queue must have a dead-letter exchange. If Redis fails, the consumer stops rather than loop uncounted. */
    public Subscription consume(String queue) throws IOException {
        channel.basicQos(1);
        Subscription subscription = new Subscription(channel, (consumerTag, delivery) -> handle(delivery));
        channel.basicConsume(queue, /* autoAck= */ false, subscription);
        return subscription;
    }

    private void handle(Delivery delivery) throws IOException {
        long tag = delivery.getEnvelope().getDeliveryTag();
        String id = delivery.getProperties().getMessageId();
        if (id == null) {
            log.warn("Parking a message that has no id to count by");
            channel.basicReject(tag, /* requeue= */ false);
            return;
        }
        String key = "lesson06.attempts." + id;
        long attempt = (Long) redis.eval(COUNT, List.of(key), List.of()); // before the work, so a crash counts too
        if (attempt <= MAX_ATTEMPTS && shipped(delivery, attempt)) {
            channel.basicAck(tag, /* multiple= */ false);
        } else if (attempt < MAX_ATTEMPTS) {
            channel.basicReject(tag, /* requeue= */ true);
            return;
        } else {
            log.warn("Parking {} after {} attempts", Copies.brief(new String(delivery.getBody(), UTF_8)), MAX_ATTEMPTS);
            channel.basicReject(tag, /* requeue= */ false);
        }
        redis.del(key); // a replay starts from zero
    }

    private boolean shipped(Delivery delivery, long attempt) {
        try {
            courier.book(Parcel.from(delivery.getBody()));
            return true;
        } catch (IOException | RuntimeException e) {
            log.info("Attempt {} failed: {}", attempt, e.getMessage());
            return false;
        }
    }
}
