package workshop.deadletter.counting;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.Delivery;
import java.io.IOException;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.exceptions.JedisException;
import workshop.common.Program;
import workshop.common.Redis;
import workshop.common.Subscription;
import workshop.common.Text;
import workshop.deadletter.Topology;
import workshop.deadletter.parcel.Courier;
import workshop.deadletter.parcel.DemoCourier;
import workshop.deadletter.parcel.Parcel;
import workshop.deadletter.parking.Copies;

/** Ships parcels until Ctrl-C, with no delays: it requeues a failure, and counts the attempts in Redis. */
public final class CountingShipper {
    public static final int MAX_ATTEMPTS = 3;

    private static final Logger log = LoggerFactory.getLogger(CountingShipper.class);
    /**
     * One script, so that no crash can leave a counter that never expires. KEYS[2] remembers which delivery was counted
     * last: after a timeout we send the script again, and the first one may have run too.
     */
    private static final String COUNT = """
            if redis.call('GETSET', KEYS[2], ARGV[1]) ~= ARGV[1] then
                redis.call('INCR', KEYS[1])
            end
            redis.call('EXPIRE', KEYS[1], 86400)
            redis.call('EXPIRE', KEYS[2], 86400)
            return tonumber(redis.call('GET', KEYS[1])) or 1
            """;

    private final String consumerId = UUID.randomUUID().toString();
    private final Channel channel;
    private final RedisClient redis;
    private final Courier courier;
    private volatile @Nullable Subscription subscription;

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

    /** The queue must have a dead-letter exchange. While Redis is down, the consumer waits rather than work uncounted. */
    public Subscription consume(String queue) throws IOException {
        channel.basicQos(1);
        Subscription subscription = new Subscription(
                channel, queue, JedisException.class::isInstance, (consumerTag, delivery) -> handle(delivery));
        this.subscription = subscription;
        channel.basicConsume(queue, /* autoAck= */ false, subscription);
        return subscription;
    }

    private void handle(Delivery delivery) throws IOException {
        long tag = delivery.getEnvelope().getDeliveryTag();
        String id = delivery.getProperties().getMessageId();
        if (id == null || id.isEmpty() || id.contains("\uFFFD")) { // U+FFFD stands for any bytes that are not UTF-8
            log.warn("Parking {}: it has no readable id to count by", show(delivery));
            channel.basicReject(tag, /* requeue= */ false);
            return;
        }
        List<String> keys = List.of("lesson06.attempts." + id, "lesson06.last-counted." + id);
        // Count before the work, so that a crash counts too.
        long attempt = (Long) redis.eval(COUNT, keys, List.of(consumerId + " " + tag));
        if (subscription == null || !subscription.holds(tag)) {
            return; // the broker took it back while we waited for Redis, and will deliver it again
        }
        if (attempt <= MAX_ATTEMPTS && shipped(delivery, attempt)) {
            channel.basicAck(tag, /* multiple= */ false);
        } else if (attempt < MAX_ATTEMPTS) {
            channel.basicReject(tag, /* requeue= */ true);
            return;
        } else {
            log.warn("Parking {} after {} attempts", show(delivery), MAX_ATTEMPTS);
            channel.basicReject(tag, /* requeue= */ false);
        }
        forget(keys); // a replay starts from zero
    }

    /** Must not throw: the subscription would take that for an outage, and handle the settled delivery again. */
    private void forget(List<String> keys) {
        try {
            redis.del(keys.toArray(String[]::new));
        } catch (JedisException e) {
            log.warn("Could not delete {}, which expires in a day: {}", keys.get(0), e.getMessage());
        }
    }

    private static String show(Delivery delivery) {
        return Copies.brief(Text.show(delivery.getBody()));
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
