package workshop.bench;

import com.rabbitmq.perf.MulticastParams;
import com.rabbitmq.perf.MulticastSet;
import com.rabbitmq.perf.metrics.PerformanceMetrics;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import org.springframework.amqp.core.MessageBuilder;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.amqp.rabbit.connection.CorrelationData;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import workshop.common.Broker;

/** Other people's publishers. */
final class PeerPublishers {
    private PeerPublishers() {}

    /** As with {@code --producers 1 --consumers 0 --confirm 1000 --flag persistent --flag mandatory --predeclared}. */
    static long perfTest(Broker broker, Shape shape, int count) throws Exception {
        MulticastParams params = new MulticastParams();
        params.setConsumerCount(0);
        params.setProducerMsgCount(count);
        params.setConfirm(Shape.WINDOW);
        params.setMinMsgSize(shape.bytes());
        params.setFlags(List.of("persistent", "mandatory"));
        params.setMessageProperties(new HashMap<>(Map.of("messageId", Shape.account(0))));
        params.setPredeclared(true);
        params.setExchangeName("");
        params.setQueueNames(List.of(Shape.QUEUE));
        params.setRoutingKey(Shape.QUEUE);
        params.setSkipBindingQueues(true);
        Stopwatch stopwatch = new Stopwatch();
        new MulticastSet(stopwatch, Transport.socket(broker), params, List.of(), stopwatch)
                .run(/* announceStartup= */ false);
        return stopwatch.lastConfirm.get() - stopwatch.firstPublish.get();
    }

    /** Correlated confirms and returns, on one channel: without {@code invoke}, each unconfirmed send would hold its own. */
    static long rabbitTemplate(Broker broker, Shape shape, int count) throws InterruptedException {
        CachingConnectionFactory factory = new CachingConnectionFactory(Transport.socket(broker));
        factory.setPublisherConfirmType(CachingConnectionFactory.ConfirmType.CORRELATED);
        factory.setPublisherReturns(true);
        RabbitTemplate template = new RabbitTemplate(factory);
        template.setMandatory(true);
        Semaphore window = new Semaphore(Shape.WINDOW);
        template.setConfirmCallback((correlation, ack, cause) -> window.release());
        AtomicLong nanos = new AtomicLong();
        try {
            template.invoke(scoped -> {
                long start = System.nanoTime();
                for (int number = 0; number < count; number++) {
                    String id = Shape.account(number);
                    window.acquireUninterruptibly();
                    scoped.send(
                            "",
                            Shape.QUEUE,
                            MessageBuilder.withBody(Publishing.body(shape, number))
                                    .setMessageId(id)
                                    .build(),
                            new CorrelationData(id));
                }
                window.acquireUninterruptibly(Shape.WINDOW);
                return nanos.addAndGet(System.nanoTime() - start);
            });
            return nanos.get();
        } finally {
            factory.destroy();
        }
    }

    /** Leaves PerfTest's start-up and shutdown out of its time. */
    private static final class Stopwatch implements PerformanceMetrics, MulticastSet.CompletionHandler {
        final CountDownLatch done = new CountDownLatch(1);
        final AtomicLong firstPublish = new AtomicLong();
        final AtomicLong lastConfirm = new AtomicLong();

        @Override
        public void published() {
            if (firstPublish.get() == 0) {
                firstPublish.set(System.nanoTime());
            }
        }

        @Override
        public void confirmed(int count, long[] latencies) {
            lastConfirm.set(System.nanoTime());
        }

        @Override
        public void waitForCompletion() throws InterruptedException {
            done.await();
        }

        @Override
        public void countDown(String reason) {
            done.countDown();
        }

        @Override
        public Duration interval() {
            return Duration.ofSeconds(1);
        }

        @Override
        public void start() {}

        @Override
        public void nacked(int count) {}

        @Override
        public void returned() {}

        @Override
        public void received(long latency) {}

        @Override
        public void resetGlobals() {}
    }
}
