package workshop.bench;

import static java.util.concurrent.TimeUnit.MINUTES;

import com.rabbitmq.client.Channel;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.function.Function;
import java.util.function.IntFunction;
import workshop.common.Broker;
import workshop.lab.Ledger;
import workshop.lab.Sandbox;

/** Rounds of publishing: a fresh queue, timed from the first publish to the last confirm, then read back. */
final class Publishing {
    /** Publishes the messages numbered from 0, mandatory and persistent, and returns the nanoseconds that took. */
    interface Publisher {
        long publish(Broker broker, Shape shape, int count) throws Exception;
    }

    private Publishing() {}

    static Map<String, Race.Contender> near(Shape shape) {
        int count = shape.messages(100_000);
        return Map.of(
                Comparison.OURS,
                round(shape, count, Sandbox::url, Publishers::ours),
                "bare window, on a socket",
                round(shape, count, Sandbox::url, Publishers::bareOnASocket),
                "bare window, on Netty",
                round(shape, count, Sandbox::url, Publishers::bareOnNetty),
                "bare window, flushes merged",
                round(shape, count, Sandbox::url, Publishers::bareWithMergedFlushes),
                "PerfTest",
                round(shape, count, Sandbox::url, PeerPublishers::perfTest),
                "RabbitTemplate",
                round(shape, count, Sandbox::url, PeerPublishers::rabbitTemplate));
    }

    static Map<String, Race.Contender> far(Shape shape) {
        int count = shape.messages(40_000);
        return Map.of(
                Comparison.OURS,
                round(shape, count, Publishing::farAway, Publishers::ours),
                "batches of 100",
                round(shape, count, Publishing::farAway, Publishers::batches));
    }

    /** Our publisher through a link that writes a journal, and straight to the node. */
    static Map<String, Race.Contender> tapped(Shape shape) {
        int count = shape.messages(100_000);
        return Map.of(
                Comparison.OURS,
                round(shape, count, lab -> lab.url(lab.network()), Publishers::ours),
                "direct",
                round(shape, count, Sandbox::url, Publishers::ours));
    }

    /** Starts with its number, as PerfTest's bodies do. */
    static byte[] body(Shape shape, int number) {
        return ByteBuffer.allocate(shape.bytes()).putInt(number).array();
    }

    private static String farAway(Sandbox lab) {
        lab.network().link().delay(Duration.ofMillis(5));
        return lab.url(lab.network());
    }

    private static Race.Contender round(Shape shape, int count, Function<Sandbox, String> url, Publisher publisher) {
        return () -> {
            try (Sandbox lab = Sandbox.open(1)) {
                shape.declare(lab.queues().channel());
                long nanos = publisher.publish(Broker.at(url.apply(lab)), shape, count);
                Race.requireExact(readBack(lab, count, Shape::account, body -> accountIn(shape, body)));
                return Race.perSecond(count, nanos);
            }
        };
    }

    private static String accountIn(Shape shape, byte[] body) {
        return body.length == shape.bytes()
                ? Shape.account(ByteBuffer.wrap(body).getInt())
                : "a body of another size";
    }

    /** Compares the persistent messages in the queue with those that should be there. */
    static Ledger readBack(Sandbox lab, int count, IntFunction<?> sent, Function<byte[], ?> read) throws Exception {
        Ledger ledger = new Ledger("messages");
        for (int number = 0; number < count; number++) {
            ledger.sent(sent.apply(number).toString());
        }
        CountDownLatch left = new CountDownLatch(lab.queues().ready(Shape.QUEUE));
        Channel channel = lab.queues().channel();
        channel.basicConsume(
                Shape.QUEUE,
                /* autoAck= */ true,
                (tag, delivery) -> {
                    if (Integer.valueOf(2).equals(delivery.getProperties().getDeliveryMode())) {
                        ledger.applied(read.apply(delivery.getBody()).toString());
                    }
                    left.countDown();
                },
                tag -> {});
        var unused = left.await(2, MINUTES); // the Ledger tells if some never came
        return ledger;
    }
}
