package workshop.bench;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.MessageProperties;
import java.io.IOException;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import workshop.common.Broker;
import workshop.common.ConfirmedPublisher;

/** Our publisher, and the alternatives that use nothing but the client. */
final class Publishers {
    private Publishers() {}

    static long ours(Broker broker, Shape shape, int count) throws InterruptedException {
        try (ConfirmedPublisher publisher = new ConfirmedPublisher(broker, "ours")) {
            CountDownLatch left = new CountDownLatch(count);
            long start = System.nanoTime();
            for (int number = 0; number < count; number++) {
                var unused = publisher
                        .publish("", Shape.QUEUE, Shape.account(number), Publishing.body(shape, number))
                        .thenRun(left::countDown);
            }
            left.await();
            return System.nanoTime() - start;
        }
    }

    static long bareOnASocket(Broker broker, Shape shape, int count) throws Exception {
        return bareWindow(Transport.socket(broker), moreIsComing -> {}, shape, count);
    }

    static long bareOnNetty(Broker broker, Shape shape, int count) throws Exception {
        return bareWindow(Transport.netty(broker), moreIsComing -> {}, shape, count);
    }

    static long bareWithMergedFlushes(Broker broker, Shape shape, int count) throws Exception {
        ConnectionFactory factory = Transport.socket(broker);
        Transport.Merging sockets = new Transport.Merging();
        factory.setSocketFactory(sockets);
        return bareWindow(factory, more -> sockets.moreIsComing = more, shape, count);
    }

    /** The least that a client can do: no futures, no resending, no deadlines. */
    private static long bareWindow(ConnectionFactory factory, Consumer<Boolean> moreIsComing, Shape shape, int count)
            throws Exception {
        try (Connection connection = factory.newConnection()) {
            Channel channel = connection.createChannel();
            channel.confirmSelect();
            Semaphore window = new Semaphore(Shape.WINDOW);
            long[] confirmedUpTo = {0};
            NavigableSet<Long> early = new TreeSet<>();
            channel.addConfirmListener(
                    (tag, multiple) -> {
                        if (multiple) {
                            NavigableSet<Long> counted = early.headSet(tag, /* inclusive= */ true);
                            window.release((int) (tag - confirmedUpTo[0]) - counted.size());
                            counted.clear();
                            confirmedUpTo[0] = tag;
                        } else {
                            early.add(tag);
                            window.release();
                        }
                    },
                    (tag, multiple) -> connection.abort());
            long start = System.nanoTime();
            for (int number = 0; number < count; number++) {
                window.acquire();
                moreIsComing.accept(number < count - 1 && window.availablePermits() > 0);
                publish(channel, shape, number);
            }
            channel.waitForConfirmsOrDie(60_000);
            return System.nanoTime() - start;
        }
    }

    static long batches(Broker broker, Shape shape, int count) throws Exception {
        try (Connection connection = Transport.netty(broker).newConnection()) {
            Channel channel = connection.createChannel();
            channel.confirmSelect();
            long start = System.nanoTime();
            for (int number = 0; number < count; number++) {
                publish(channel, shape, number);
                if (number % 100 == 99 || number == count - 1) {
                    channel.waitForConfirmsOrDie(60_000);
                }
            }
            return System.nanoTime() - start;
        }
    }

    static void publish(Channel channel, Shape shape, int number) throws IOException {
        AMQP.BasicProperties properties = MessageProperties.MINIMAL_PERSISTENT_BASIC
                .builder()
                .messageId(Shape.account(number))
                .build();
        channel.basicPublish("", Shape.QUEUE, /* mandatory= */ true, properties, Publishing.body(shape, number));
    }
}
