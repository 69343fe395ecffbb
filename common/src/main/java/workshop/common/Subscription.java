package workshop.common;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.DefaultConsumer;
import com.rabbitmq.client.DeliverCallback;
import com.rabbitmq.client.Delivery;
import com.rabbitmq.client.Envelope;
import com.rabbitmq.client.Recoverable;
import com.rabbitmq.client.ShutdownSignalException;
import java.io.IOException;
import java.net.SocketException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A consumer to pass to {@code basicConsume}. It never stops in silence, and on close finishes what it holds. */
public final class Subscription extends DefaultConsumer implements AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger(Subscription.class);

    private final DeliverCallback onDelivery;
    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private final CountDownLatch started = new CountDownLatch(1);
    private volatile CompletableFuture<Boolean> nextLoss = new CompletableFuture<>();

    public Subscription(Channel channel, DeliverCallback onDelivery) {
        super(channel);
        this.onDelivery = onDelivery;
        channel.addShutdownListener(this::channelClosed);
    }

    /** Completes when deliveries have stopped for good: normally if we asked for that, otherwise with the cause. */
    public CompletableFuture<Void> ended() {
        return ended;
    }

    @Override
    public void handleConsumeOk(String consumerTag) {
        super.handleConsumeOk(consumerTag);
        started.countDown();
    }

    /** Synchronized because, just after a recovery, the old channel's thread may still be in here. */
    @Override
    public synchronized void handleDelivery(String tag, Envelope envelope, AMQP.BasicProperties properties, byte[] body)
            throws IOException {
        CompletableFuture<Boolean> lost = nextLoss;
        if (!getChannel().isOpen()) {
            return; // the broker has taken back every delivery that was not acknowledged
        }
        try {
            onDelivery.handle(tag, new Delivery(envelope, properties, body));
        } catch (IOException | RuntimeException | Error e) {
            // An ack fails when the connection breaks. That is no fault of the callback: the delivery comes again.
            boolean broke = e instanceof ShutdownSignalException || e instanceof SocketException;
            if (!(broke && lost.copy().completeOnTimeout(false, 1, SECONDS).join())) {
                fail(e);
                getChannel().abort(); // hands every unacknowledged delivery back to the queue
            }
        }
    }

    @Override
    public void handleCancel(String consumerTag) {
        fail(new Problem(
                "RabbitMQ cancelled the consumer: its queue was deleted or became unavailable.", "run this again"));
    }

    @Override
    public void handleCancelOk(String consumerTag) {
        ended.complete(null); // runs after every delivery that came before it
    }

    private void channelClosed(ShutdownSignalException signal) {
        nextLoss.complete(true);
        nextLoss = new CompletableFuture<>();
        if (signal.isInitiatedByApplication()) {
            ended.complete(null);
        } else if (signal.isHardError() && getChannel() instanceof Recoverable) {
            log.warn("Lost the connection to RabbitMQ; reconnecting");
        } else {
            fail(signal);
        }
    }

    private void fail(Throwable cause) {
        if (ended.completeExceptionally(cause)) {
            log.error(
                    "The consumer stopped: {}",
                    Diagnosis.rootMessage(cause).lines().findFirst().orElse(""));
        }
    }

    /** Takes no new deliveries, and waits up to 30 seconds for those already here to be handled. */
    @Override
    public void close() throws IOException {
        try {
            if (!ended.isDone() && getChannel().isOpen() && started.await(30, SECONDS)) {
                getChannel().basicCancel(getConsumerTag());
                ended.copy().completeOnTimeout(null, 30, SECONDS).join();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
