package workshop.common;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import workshop.lab.server.Ports;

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
                case "consumer" ->
                    consume(broker, /* prefetch= */ args.length > 1 ? Integer.parseInt(args[1]) : 3, false);
                case "late consumer" -> consume(broker, 3, /* late= */ true);
                case "channels" -> {
                    try (Connection connection = broker.connectPublisher("sample")) {
                        declare(connection.createChannel());
                        declare(connection.createChannel());
                    }
                }
                case "service" -> {
                    Program.stillRunningAfter(Duration.ZERO); // a main that runs until Ctrl-C waits an alarm out
                    try (var publisher = new ConfirmedPublisher(broker, "sample", 1, Duration.ofMinutes(2))) {
                        publisher.publish("", QUEUE, "1", new byte[1]).join().orThrow();
                    }
                }
                case "plain consumer" -> {
                    Channel channel = broker.factory().newConnection().createChannel();
                    channel.basicConsume(QUEUE, false, (tag, got) -> LockSupport.parkNanos(Long.MAX_VALUE), tag -> {});
                    Program.awaitCtrlC();
                }
                case "bulky" -> sendMoreThanTheSocketHolds();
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

    private static void sendMoreThanTheSocketHolds() {
        // A Broker of its own, so that Program does not exit for the alarm.
        try (var publisher = new ConfirmedPublisher(Broker.fromEnvironment(), "sample", 100, Duration.ofSeconds(1))) {
            byte[] body = new byte[15 << 20]; // the link and the sockets hold one of these, but not two
            for (int i = 0; i < 3; i++) {
                System.out.println(
                        publisher.publish("", QUEUE, "1", body).join().status());
            }
        }
    }

    private static void consume(Broker broker, int prefetch, boolean late) throws Exception {
        try (Connection connection = broker.connectConsumer("sample")) {
            Channel channel = declare(connection.createChannel());
            channel.basicQos(prefetch);
            Subscription subscription = new Subscription(channel, QUEUE, (tag, delivery) -> {
                String text = delivery.getBody().length > 100 ? "a large one" : Text.of(delivery.getBody());
                System.out.println("Started " + text);
                if (text.equals("poison")) {
                    throw new IllegalStateException("a bug");
                } else if (text.equals("call")) {
                    new Socket(InetAddress.getLoopbackAddress(), Ports.free()).close();
                }
                LockSupport.parkNanos(text.equals("a large one") ? 2_000_000_000 : 200_000_000); // the work
                channel.basicAck(delivery.getEnvelope().getDeliveryTag(), false);
                System.out.println("Done " + text);
            });
            channel.basicConsume(QUEUE, false, subscription);
            System.out.println("Waiting");
            if (late) {
                CountDownLatch ctrlC = new CountDownLatch(1);
                Runtime.getRuntime().addShutdownHook(new Thread(ctrlC::countDown));
                System.out.println("Late");
                ctrlC.await();
                Thread.sleep(50); // the other hooks start too
            }
            Program.awaitCtrlC(subscription);
        }
    }
}
