package workshop.common;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;

/** A main in the shape of the lessons' own, in the role that its argument names. */
final class Sample {
    static final String QUEUE = "lesson01.sample";

    public static void main(String[] args) {
        Program.run(broker -> {
            switch (args[0]) {
                case "channel" -> sendOnAChannel(broker);
                case "publisher" -> {
                    try (ConfirmedPublisher publisher = new ConfirmedPublisher(broker, "sample")) {
                        publisher.publish("", QUEUE, "1", new byte[1]).join().orThrow();
                    }
                }
                case "redis" -> Redis.fromEnvironment().close();
                case "consumer" -> consume(broker);
                default -> throw new IllegalStateException("a bug");
            }
            System.out.println("Sent.");
        });
    }

    static Channel declare(Channel channel) throws Exception {
        channel.queueDeclare(QUEUE, true, false, false, Map.of());
        return channel;
    }

    private static void sendOnAChannel(Broker broker) throws Exception {
        try (Connection connection = broker.connectPublisher("sample")) {
            Channel channel = declare(connection.createChannel());
            channel.confirmSelect();
            channel.basicPublish("", QUEUE, null, new byte[1]);
            channel.waitForConfirmsOrDie(10_000);
        }
    }

    private static void consume(Broker broker) throws Exception {
        try (Connection connection = broker.connectConsumer("sample")) {
            Channel channel = declare(connection.createChannel());
            channel.basicQos(3);
            Subscription subscription = new Subscription(channel, (tag, delivery) -> {
                String text = new String(delivery.getBody(), UTF_8);
                System.out.println("Started " + text);
                if (text.equals("poison")) {
                    throw new IllegalStateException("a bug");
                }
                LockSupport.parkNanos(200_000_000); // the work
                channel.basicAck(delivery.getEnvelope().getDeliveryTag(), false);
                System.out.println("Done " + text);
            });
            channel.basicConsume(QUEUE, false, subscription);
            System.out.println("Waiting");
            Program.awaitCtrlC(subscription);
        }
    }
}
