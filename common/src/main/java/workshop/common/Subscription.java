package workshop.common;

import static java.util.concurrent.CompletableFuture.delayedExecutor;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.DefaultConsumer;
import com.rabbitmq.client.DeliverCallback;
import com.rabbitmq.client.Delivery;
import com.rabbitmq.client.Envelope;
import com.rabbitmq.client.Recoverable;
import com.rabbitmq.client.ShutdownSignalException;
import com.rabbitmq.client.impl.recovery.AutorecoveringChannel;
import com.rabbitmq.client.impl.recovery.AutorecoveringConnection;
import com.rabbitmq.client.impl.recovery.RecoveryAwareChannelN;
import java.io.IOException;
import java.net.SocketException;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A consumer to pass to {@code basicConsume}. It never stops in silence, and on close finishes the work in hand. */
public final class Subscription extends DefaultConsumer implements AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger(Subscription.class);
    /** The client closes a channel with these words too. */
    private static final String CALLBACK_FAILED = "Closed due to exception";
    /** The consumer timeout, or an exclusive queue of a connection that the broker has not yet seen die. */
    private static final String PASSING_TROUBLE =
            "acknowledgement .* timed out|" + CancelWatch.TIMED_OUT + "|RESOURCE_LOCKED";
    /** For calls that wait on the broker, which may never answer. */
    private static final Executor OWN_THREAD = job -> new Thread(job, "subscription").start();

    private final String queue;
    private final Predicate<Exception> isOutage;
    private final DeliverCallback onDelivery;
    private final ClientErrors errors;
    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private final CompletableFuture<Boolean> timeIsUp = new CompletableFuture<>();
    private volatile boolean canHandBack = true;
    private volatile boolean subscribed;
    private volatile boolean closing;
    private volatile boolean hasHadADelivery;
    private volatile @Nullable Channel closedAfterACancel;

    /** For {@code autoAck}, where nothing can be handed back: on close it works through all that is here. */
    public Subscription(Channel channel, DeliverCallback onDelivery) {
        this(channel, "its queue", onDelivery);
        canHandBack = false;
    }

    /** For manual acks. If the callback throws, this stops and closes the channel, which hands back all that it holds. */
    public Subscription(Channel channel, String queue, DeliverCallback onDelivery) {
        this(channel, queue, failure -> false, onDelivery);
    }

    /** The same, but after a failure that is an outage it holds the delivery, backs off, and calls the callback again. */
    public Subscription(Channel channel, String queue, Predicate<Exception> isOutage, DeliverCallback onDelivery) {
        super(channel);
        this.queue = queue;
        this.isOutage = isOutage;
        this.onDelivery = onDelivery;
        errors = channel.getConnection().getExceptionHandler() instanceof ClientErrors ours ? ours : new ClientErrors();
        var unused = errors.fatal.thenAccept(cause -> fail("", cause));
        channel.addShutdownListener(this::channelClosed);
        Consumer<String> onCancel = this::cancelArrived;
        errors.cancels.listeners.add(onCancel);
        var unusedToo = ended.whenComplete((normally, cause) -> errors.cancels.listeners.remove(onCancel));
        warnWhileNotSubscribed(5);
    }

    /** Completes when deliveries have stopped for good: normally if we asked for that, otherwise with the cause. */
    public CompletableFuture<Void> ended() {
        return ended;
    }

    /** False once the broker has taken this delivery back, as it does when the channel closes. It will come again. */
    public boolean holds(long deliveryTag) {
        // The client numbers a recovered channel's deliveries on from those of the old one.
        Channel current = getChannel() instanceof AutorecoveringChannel outer ? outer.getDelegate() : getChannel();
        long lastOld = current instanceof RecoveryAwareChannelN inner ? inner.getActiveDeliveryTagOffset() : 0;
        return current.isOpen() && deliveryTag > lastOld;
    }

    @Override
    public void handleConsumeOk(String consumerTag) {
        super.handleConsumeOk(consumerTag);
        subscribed = true;
        if (closing) {
            stop(/* wholeChannel= */ false);
        }
    }

    /** Synchronized because, just after a recovery, the old channel's thread may still be in here. */
    @Override
    public synchronized void handleDelivery(String tag, Envelope envelope, AMQP.BasicProperties properties, byte[] body)
            throws IOException {
        long deliveryTag = envelope.getDeliveryTag();
        hasHadADelivery = true;
        try {
            if (holds(deliveryTag) && !ended.isCompletedExceptionally()) {
                boolean done = !timeIsUp.isDone() && work(tag, new Delivery(envelope, properties, body));
                if (!done && holds(deliveryTag)) {
                    getChannel().basicNack(deliveryTag, /* multiple= */ false, /* requeue= */ true);
                }
            }
        } catch (Exception | Error e) {
            // An ack fails when the connection breaks. That is no fault of the callback: the delivery comes again.
            boolean ackFailed = e instanceof ShutdownSignalException || e instanceof SocketException;
            for (int tick = 0; ackFailed && holds(deliveryTag) && tick < 100; tick++) {
                LockSupport.parkNanos(10_000_000); // the client may not have noticed the break yet
            }
            if (!ackFailed || holds(deliveryTag)) {
                fail(" at the message with id " + properties.getMessageId(), e);
            }
        }
    }

    /** False if it gave up in an outage, because we are closing. */
    private boolean work(String consumerTag, Delivery delivery) throws Exception {
        Callable<Boolean> attempt = () -> {
            // On a recovered channel, the delivery is about to come again. While the channel is closed we go on, so
            // that we subscribe again only once the outage is over: each time counts toward the delivery limit.
            if (holds(delivery.getEnvelope().getDeliveryTag()) || !getChannel().isOpen()) {
                onDelivery.handle(consumerTag, delivery);
            }
            return true;
        };
        try {
            return Outage.waitOut(attempt, isOutage, () -> closing || ended.isDone());
        } catch (Exception e) {
            if (!isOutage.test(e)) {
                throw e;
            }
            log.warn("Stopping during an outage, so the rest goes back to {}: {}", queue, e.getMessage());
            timeIsUp.complete(true);
            return false;
        }
    }

    /** Only on a connection that recovers. RabbitMQ sends one more cancel for each further delivery that times out. */
    @SuppressWarnings("ReferenceEquality")
    private void cancelArrived(String consumerTag) {
        boolean mayHaveTimedOut = canHandBack && hasHadADelivery && consumerTag.equals(getConsumerTag());
        if (mayHaveTimedOut && getChannel() instanceof AutorecoveringChannel outer) {
            Channel current = outer.getDelegate(); // the outer one could never be opened again
            if (current != closedAfterACancel) {
                closedAfterACancel = current;
                CancelWatch.close(current, queue);
            }
        }
    }

    @Override
    public void handleCancel(String consumerTag) {
        if (closedAfterACancel == null) {
            String cause = "RabbitMQ cancelled the consumer: its queue was deleted or became unavailable";
            fail("", new Problem(cause + ", or a delivery passed the consumer timeout.", "run this again"));
        }
    }

    @Override
    public void handleCancelOk(String consumerTag) {
        ended.complete(null); // runs after every delivery that came before it
    }

    private void channelClosed(ShutdownSignalException signal) {
        subscribed = false;
        AutorecoveringConnection recovering = errors.recovering;
        if (errors.fatal.isDone()) {
            fail("", errors.fatal.join());
        } else if (Diagnosis.shows(signal, CALLBACK_FAILED)) {
            fail("", new Problem("Another callback on its channel failed.", "mend the cause that is logged above"));
        } else if (recovering != null && !closing && Diagnosis.shows(signal, PASSING_TROUBLE)) {
            errors.warn("Subscribing to " + queue + " again", signal);
            int pause = Diagnosis.shows(signal, CancelWatch.TIMED_OUT) ? 0 : 1; // CancelWatch has paused already
            delayedExecutor(pause, SECONDS, OWN_THREAD).execute(() -> reopen(recovering));
        } else if (signal.isInitiatedByApplication()
                || (closing && (signal.isHardError() || Diagnosis.shows(signal, PASSING_TROUBLE)))) {
            ended.complete(null);
        } else if (signal.isHardError() && getChannel() instanceof Recoverable) {
            log.warn("Lost the connection to RabbitMQ; reconnecting ({})", Diagnosis.detail(signal));
        } else {
            fail("", signal);
        }
    }

    /** Synchronized so that it waits for the work in hand. The client's own recovery covers only lost connections. */
    private synchronized void reopen(AutorecoveringConnection connection) {
        synchronized (connection) {
            if (!ended.isDone() && connection.isOpen() && !getChannel().isOpen()) {
                connection.recoverChannelAndTopology((AutorecoveringChannel) getChannel());
            }
        }
    }

    private void warnWhileNotSubscribed(int inSeconds) {
        delayedExecutor(inSeconds, SECONDS).execute(() -> {
            if (!ended.isDone()) {
                if (!subscribed) {
                    log.warn("Not consuming from {}: RabbitMQ is away, or the queue has no leader", queue);
                }
                warnWhileNotSubscribed(10);
            }
        });
    }

    private void fail(String where, Throwable cause) {
        if (!ended.isDone()) {
            log.error(
                    "The consumer of {} stopped{}: {}", queue, where, Diagnosis.detail(cause), Diagnosis.ifBug(cause));
            ended.completeExceptionally(cause);
            OWN_THREAD.execute(() -> stop(/* wholeChannel= */ true));
        }
    }

    private void stop(boolean wholeChannel) {
        try {
            if (wholeChannel) {
                getChannel().abort(AMQP.REPLY_SUCCESS, CALLBACK_FAILED);
            } else if (getConsumerTag() != null) {
                getChannel().basicCancel(getConsumerTag()); // this also keeps it out of a recovery
            }
        } catch (IOException | ShutdownSignalException e) {
            log.debug("The channel was closed already", e);
        }
    }

    /**
     * Takes no new deliveries. Works through those already here for three seconds, and hands back the rest. Waits up
     * to 30 seconds for the one in hand.
     */
    @Override
    public void close() throws IOException {
        closing = true;
        if (canHandBack) {
            timeIsUp.completeOnTimeout(true, 3, SECONDS);
        }
        if (!ended.isDone()) {
            OWN_THREAD.execute(() -> stop(/* wholeChannel= */ false));
            ended.completeOnTimeout(null, getChannel().isOpen() ? 30 : 0, SECONDS);
            if (!Thread.holdsLock(this)) { // the callback cannot wait for itself
                ended.join();
            }
        }
    }
}
