package workshop.deadletter;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.GetResponse;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import redis.clients.jedis.RedisClient;
import workshop.common.Broker;
import workshop.common.ConfirmedPublisher;
import workshop.common.Redis;
import workshop.deadletter.parking.DeliveryLimit;
import workshop.deadletter.parking.Parked;
import workshop.deadletter.parking.ParkingQueue;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

/** What the lesson's tests share. */
final class Fixtures {
    static final String DEAD = "lesson06.dead";
    static final Duration PATIENCE = Duration.ofSeconds(10);

    private Fixtures() {}

    static ConfirmedPublisher publisher(Sandbox lab) {
        return lab.closeLater(new ConfirmedPublisher(Broker.at(lab.url()), "test"));
    }

    static RedisClient redis(Sandbox lab) {
        return lab.closeLater(Redis.at(lab.redisUrl()));
    }

    /** Declares {@link #DEAD}, and a queue that dead-letters to it. */
    static void declareDeadLettering(Channel channel, String queue, Map<String, Object> extra) throws IOException {
        Topology.declareQueue(channel, DEAD, Map.of());
        Map<String, Object> arguments = new HashMap<>(extra);
        arguments.put("x-dead-letter-exchange", Topology.DEAD_LETTERS);
        arguments.put("x-dead-letter-routing-key", DEAD);
        Topology.declareQueue(channel, queue, arguments);
    }

    /** Declares a queue that refuses every message. */
    static void declareFull(Channel channel, String queue) throws IOException {
        Topology.declareQueue(channel, queue, Map.of("x-max-length", 0, "x-overflow", "reject-publish"));
    }

    static AMQP.BasicProperties.Builder properties() {
        return new AMQP.BasicProperties.Builder();
    }

    static void send(Channel channel, String queue, AMQP.BasicProperties.Builder properties, String text)
            throws Exception {
        send(channel, queue, properties.build(), text.getBytes(UTF_8));
    }

    static void send(Channel channel, String queue, AMQP.BasicProperties properties, byte[] body) throws Exception {
        channel.confirmSelect();
        channel.basicPublish("", queue, properties, body);
        channel.waitForConfirmsOrDie(30_000);
    }

    /** Waits for a message, and takes it without an ack. */
    static GetResponse take(Channel channel, String queue) throws IOException {
        Wait.until(queue + " has a message", () -> channel.messageCount(queue) > 0);
        return channel.basicGet(queue, /* autoAck= */ false);
    }

    static void rejectNext(Channel channel, String queue, boolean requeue) throws IOException {
        channel.basicReject(take(channel, queue).getEnvelope().getDeliveryTag(), requeue);
    }

    static void awaitReady(Sandbox lab, String queue, int count) {
        Wait.until(queue + " holds " + count + " messages", () -> lab.queues().ready(queue) == count);
    }

    /** The body and reason of each message in the shop's parking queue, once that many are there. */
    static List<String> parked(Sandbox lab, int count) throws Exception {
        return list(lab, Topology.PARKED, DeliveryLimit.NONE, count).stream()
                .map(line -> line.replaceFirst(" \\(id .*\\)$", ""))
                .toList();
    }

    /** What the Parked main would list, once that many messages are in the queue. As many must be there afterwards. */
    static List<String> list(Sandbox lab, String queue, int deliveryLimit, int count) throws Exception {
        awaitReady(lab, queue, count);
        List<String> lines = new ArrayList<>();
        try (ParkingQueue parking = new ParkingQueue(Broker.at(lab.url()), queue, deliveryLimit)) {
            Parked.list(parking, lines::add);
        }
        awaitReady(lab, queue, count);
        return lines;
    }

    /** Empties a queue through a Broker's connection, which can read headers that have outgrown the frame. */
    static List<GetResponse> takeAll(Sandbox lab, String queue, int count) throws Exception {
        awaitReady(lab, queue, count);
        List<GetResponse> messages = new ArrayList<>();
        try (Connection connection = Broker.at(lab.url()).connectPublisher("test")) {
            Channel channel = connection.createChannel();
            while (messages.size() < count) {
                messages.add(channel.basicGet(queue, /* autoAck= */ true));
            }
        }
        return messages;
    }

    static String text(GetResponse message) {
        return new String(message.getBody(), UTF_8);
    }

    static Map<?, ?> latestDeath(GetResponse message) {
        return (Map<?, ?>) ((List<?>) message.getProps().getHeaders().get("x-death")).get(0);
    }
}
