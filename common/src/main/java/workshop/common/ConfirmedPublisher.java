package workshop.common;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ShutdownSignalException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import workshop.common.Outcome.Status;
import workshop.common.Unconfirmed.Message;

/**
 * Publishes with confirms, from any number of threads, and resends after a lost connection. A resend can arrive twice,
 * with the same message id. Callbacks run on its own threads: they may publish, but not wait; use {@code ...Async}.
 */
public final class ConfirmedPublisher implements AutoCloseable {
    private static final boolean MANDATORY = true;

    private final Unconfirmed unconfirmed = new Unconfirmed();
    private final PublisherConnection connection;
    private final NewQueueGuard guard;
    private final Semaphore window;
    private final long timeoutNanos;
    private final Thread sender;
    private final CompletableFuture<Boolean> allSettled = new CompletableFuture<>();
    private final CompletableFuture<Void> stopped;
    private final ThreadLocal<Boolean> inCallback = ThreadLocal.withInitial(() -> false);

    /** Up to 1,000 messages may be unconfirmed at once, each for up to 30 seconds. */
    public ConfirmedPublisher(Broker broker, String name) {
        this(broker, name, 1_000, Duration.ofSeconds(30));
    }

    public ConfirmedPublisher(Broker broker, String name, int windowSize, Duration timeout) {
        if (windowSize < 1 || timeout.toMillis() < 1) {
            throw new IllegalArgumentException("The window and the timeout must be positive");
        }
        window = new Semaphore(windowSize);
        timeoutNanos = timeout.toNanos();
        guard = broker.settings.guard;
        connection = new PublisherConnection(broker, name);
        sender = new Thread(this::sendUntilDone, name + " sender");
        sender.start();
        stopped = CompletableFuture.runAsync(this::expireUntilDone, job -> new Thread(job, name + " timer").start());
    }

    /** Publishes a persistent message with this id. */
    public CompletableFuture<Outcome> publish(String exchange, String routingKey, String id, byte[] body) {
        var properties = new AMQP.BasicProperties.Builder().messageId(id).deliveryMode(2);
        return publish(exchange, routingKey, properties.build(), body);
    }

    /**
     * Blocks while the window is full, for at most the timeout. The message is persistent and gets a random id unless
     * the properties say otherwise. Leave the body unchanged until the future completes, which it always does.
     */
    public CompletableFuture<Outcome> publish(
            String exchange, String routingKey, AMQP.BasicProperties properties, byte[] body) {
        long deadline = System.nanoTime() + timeoutNanos;
        Message message = new Message(exchange, routingKey, withDefaults(properties), body, deadline);
        message.safeToSend = guard.whenSafe(exchange, routingKey);
        message.takesRoom = !inCallback.get(); // a callback that waited for room would hold up the confirms
        try {
            if (message.takesRoom && !window.tryAcquire(timeoutNanos, NANOSECONDS)) {
                return notSent("the window stayed full; " + connection.trouble);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return notSent("the thread was interrupted");
        }
        if (!unconfirmed.add(message)) {
            window.release(message.takesRoom ? 1 : 0);
            return notSent("the publisher is closed");
        }
        LockSupport.unpark(sender);
        return message.future;
    }

    /** Only this thread sends, so messages go out in order and a blocked socket holds up no caller. */
    private void sendUntilDone() {
        while (!unconfirmed.isDone()) {
            try {
                sendOn(connection.openChannel());
            } catch (IOException | TimeoutException | RuntimeException | Error e) {
                List<Message> blamed = unconfirmed.channelLost(Diagnosis.refusal(e));
                complete(blamed);
                pause(unconfirmed.isDone() ? 0 : connection.failed(e, !blamed.isEmpty()));
            }
        }
        connection.close();
    }

    /** Returns when all is done, and throws if the channel ends first. */
    private void sendOn(Channel channel) throws IOException {
        int id = unconfirmed.channel();
        channel.addReturnListener(back -> unconfirmed.returned(id, back));
        channel.addConfirmListener(
                (upTo, multiple) -> complete(unconfirmed.answered(id, upTo, multiple, /* ack= */ true)),
                (upTo, multiple) -> complete(unconfirmed.answered(id, upTo, multiple, /* ack= */ false)));
        channel.addShutdownListener(signal -> LockSupport.unpark(sender));
        channel.confirmSelect();
        while (!unconfirmed.isDone()) {
            Message first = unconfirmed.next();
            if (first != null) {
                sendBurst(channel, first);
            } else if (channel.isOpen()) {
                LockSupport.park(); // until a publish, an answer or the timer
            } else {
                throw channel.getCloseReason();
            }
        }
    }

    private void sendBurst(Channel channel, Message first) throws IOException {
        connection.socket.setInBurst(true);
        try {
            for (Message next = first; next != null; next = nextOfBurst()) {
                next.safeToSend.join();
                try {
                    channel.basicPublish(next.exchange, next.routingKey, MANDATORY, next.properties, next.body);
                } catch (ShutdownSignalException closed) {
                    throw closed;
                } catch (RuntimeException | Error e) {
                    complete(unconfirmed.notEncoded(e.toString()));
                    if (e instanceof Error) {
                        throw e; // it may have struck in mid-write, so start again on a new connection
                    }
                }
            }
        } finally {
            connection.socket.setInBurst(false);
        }
    }

    /** Under load, lets the callers run before a burst ends. That makes a third as many writes, for the broker too. */
    @SuppressWarnings("ThreadPriorityCheck") // only a hint: nothing depends on it
    private @Nullable Message nextOfBurst() {
        if (unconfirmed.ranDryUnderLoad()) {
            Thread.yield();
        }
        return unconfirmed.next();
    }

    private void expireUntilDone() {
        while (!unconfirmed.isDone()) {
            pause(100);
            complete(unconfirmed.expire(System.nanoTime(), connection.trouble));
        }
        connection.cutUnlessClosedSoon();
    }

    private void complete(List<Message> settled) {
        inCallback.set(true);
        settled.forEach(message -> message.future.complete(message.outcome));
        window.release(
                (int) settled.stream().filter(message -> message.takesRoom).count());
        if (unconfirmed.isDone()) {
            allSettled.complete(true);
        }
        if (allSettled.isDone() || unconfirmed.hasWaiting()) {
            LockSupport.unpark(sender);
        }
    }

    private void pause(long millis) {
        allSettled.copy().completeOnTimeout(false, millis, MILLISECONDS).join();
    }

    private static CompletableFuture<Outcome> notSent(String why) {
        return CompletableFuture.completedFuture(new Outcome(Status.REFUSED, "not sent: " + why));
    }

    private static AMQP.BasicProperties withDefaults(AMQP.BasicProperties given) {
        if (given.getMessageId() != null && given.getDeliveryMode() != null) {
            return given;
        }
        return given.builder()
                .messageId(given.getMessageId() == null ? UUID.randomUUID().toString() : given.getMessageId())
                .deliveryMode(given.getDeliveryMode() == null ? 2 : given.getDeliveryMode())
                .build();
    }

    /** Takes no more messages, and waits until each that it has is answered or times out. */
    @Override
    public void close() {
        unconfirmed.close();
        if (!inCallback.get()) { // a callback cannot wait for its own thread
            stopped.join();
        }
    }
}
