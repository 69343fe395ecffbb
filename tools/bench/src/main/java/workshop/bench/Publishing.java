package workshop.bench;

import static java.util.concurrent.TimeUnit.MINUTES;

import com.rabbitmq.client.Channel;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import workshop.common.Broker;
import workshop.lab.Ledger;
import workshop.lab.Link;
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
                round(shape, count, Duration.ZERO, Publishers::ours),
                "bare window, on a socket",
                round(shape, count, Duration.ZERO, Publishers::bareOnASocket),
                "bare window, on Netty",
                round(shape, count, Duration.ZERO, Publishers::bareOnNetty),
                "bare window, flushes merged",
                round(shape, count, Duration.ZERO, Publishers::bareWithMergedFlushes),
                "PerfTest",
                round(shape, count, Duration.ZERO, PeerPublishers::perfTest),
                "RabbitTemplate",
                round(shape, count, Duration.ZERO, PeerPublishers::rabbitTemplate));
    }

    static Map<String, Race.Contender> far(Shape shape) {
        int count = shape.messages(40_000);
        Duration roundTrip = Duration.ofMillis(5);
        return Map.of(
                Comparison.OURS,
                round(shape, count, roundTrip, Publishers::ours),
                "batches of 100",
                round(shape, count, roundTrip, Publishers::batches));
    }

    /** Starts with its number, as PerfTest's bodies do. */
    static byte[] body(Shape shape, int number) {
        return ByteBuffer.allocate(shape.bytes()).putInt(number).array();
    }

    private static Race.Contender round(Shape shape, int count, Duration roundTrip, Publisher publisher) {
        return () -> {
            try (Sandbox lab = Sandbox.open(1)) {
                shape.declare(lab.channel());
                String url = lab.url();
                if (!roundTrip.isZero()) {
                    Link link = lab.link();
                    link.delay(roundTrip);
                    url = lab.url(link.port());
                }
                long nanos = publisher.publish(Broker.at(url), shape, count);
                Race.requireExact(readBack(lab, shape, count));
                return Race.perSecond(count, nanos);
            }
        };
    }

    private static Ledger readBack(Sandbox lab, Shape shape, int count) throws Exception {
        Ledger ledger = new Ledger("messages");
        for (int number = 0; number < count; number++) {
            ledger.sent(Shape.account(number));
        }
        CountDownLatch left = new CountDownLatch(lab.queues().ready(Shape.QUEUE));
        Channel channel = lab.queues().channel();
        channel.basicConsume(
                Shape.QUEUE,
                /* autoAck= */ true,
                (tag, delivery) -> {
                    if (delivery.getBody().length == shape.bytes()
                            && Integer.valueOf(2)
                                    .equals(delivery.getProperties().getDeliveryMode())) {
                        ledger.applied(Shape.account(
                                ByteBuffer.wrap(delivery.getBody()).getInt()));
                    }
                    left.countDown();
                },
                tag -> {});
        var unused = left.await(2, MINUTES); // the Ledger tells if some never came
        return ledger;
    }
}
