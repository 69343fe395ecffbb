package workshop.common;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.MessageProperties;
import com.rabbitmq.client.ShutdownSignalException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import workshop.common.Outcome.Status;
import workshop.common.Unconfirmed.Message;

/**
 * Publishes with confirms, from any number of threads, and resends after a lost connection. A resend can arrive twice,
 * with the same message id. Futures complete on the I/O thread: chain slow work with an {@code ...Async} method.
 */
public final class ConfirmedPublisher implements AutoCloseable {
    private final Unconfirmed unconfirmed = new Unconfirmed();
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    private final PublisherConnection connection;
    private final Semaphore window;
    private final int windowSize;
    private final long timeoutNanos;
    private final Thread sender;
    private volatile boolean accepting = true;
    private volatile boolean sending = true;

    /** Up to 1,000 messages may be unconfirmed at once, each for up to 30 seconds. */
    public ConfirmedPublisher(Broker broker, String name) {
        this(broker, name, 1_000, Duration.ofSeconds(30));
    }

    public ConfirmedPublisher(Broker broker, String name, int windowSize, Duration timeout) {
        if (windowSize < 1 || timeout.toMillis() < 1) {
            throw new IllegalArgumentException("The window and the timeout must be positive");
        }
        this.windowSize = windowSize;
        this.window = new Semaphore(windowSize);
        this.timeoutNanos = timeout.toNanos();
        this.connection = new PublisherConnection(broker, name, timeout);
        this.sender = new Thread(this::sendUntilClosed, name + "-sender");
        sender.setDaemon(true);
        sender.start();
        var unused = timer.scheduleWithFixedDelay(() -> expire(System.nanoTime()), 100, 100, MILLISECONDS);
    }

    /** Publishes a persistent message with this id. */
    public CompletableFuture<Outcome> publish(String exchange, String routingKey, String id, byte[] body) {
        return publish(
                exchange,
                routingKey,
                MessageProperties.MINIMAL_PERSISTENT_BASIC
                        .builder()
                        .messageId(id)
                        .build(),
                body);
    }

    /**
     * Blocks while the window is full, for at most the timeout. The message is persistent and gets a random id unless
     * the properties say otherwise. Leave the body unchanged until the future completes, which it always does.
     */
    public CompletableFuture<Outcome> publish(
            String exchange, String routingKey, AMQP.BasicProperties properties, byte[] body) {
        Message message =
                new Message(exchange, routingKey, withDefaults(properties), body, System.nanoTime() + timeoutNanos);
        if (!accepting || !acquire(1)) {
            String why = accepting ? connection.trouble() : "the publisher is closed";
            return CompletableFuture.completedFuture(new Outcome(Status.REFUSED, "not sent: " + why));
        }
        unconfirmed.add(message);
        LockSupport.unpark(sender);
        if (!sending) {
            expire(message.deadline); // close() overtook us
        }
        return message.future;
    }

    /** Only this thread touches the channel, so messages go out in order and a blocked socket holds up no caller. */
    private void sendUntilClosed() {
        while (sending) {
            String refusal = null;
            try {
                Channel channel = connection.openChannel();
                listenTo(channel);
                refusal = sendOn(channel);
                channel.abort();
            } catch (IOException | TimeoutException | RuntimeException e) {
                connection.failed(e);
            }
            complete(unconfirmed.channelLost(refusal));
        }
    }

    private void listenTo(Channel channel) throws IOException {
        int id = unconfirmed.channel();
        channel.addReturnListener(back -> unconfirmed.returned(
                id,
                back.getExchange(),
                back.getRoutingKey(),
                back.getProperties().getMessageId()));
        channel.addConfirmListener(
                (upTo, multiple) -> complete(unconfirmed.answered(id, upTo, multiple, /* ack= */ true)),
                (upTo, multiple) -> complete(unconfirmed.answered(id, upTo, multiple, /* ack= */ false)));
        channel.addShutdownListener(signal -> LockSupport.unpark(sender));
        channel.confirmSelect();
    }

    /** Sends until a message spoils the channel, and returns the reason. Throws if it is the connection that ends. */
    private String sendOn(Channel channel) throws IOException {
        try {
            while (sending) {
                if (!channel.isOpen()) {
                    throw channel.getCloseReason();
                }
                Message next = unconfirmed.next();
                if (next == null) {
                    LockSupport.park();
                } else {
                    channel.basicPublish(
                            next.exchange, next.routingKey, /* mandatory= */ true, next.properties, next.body);
                }
            }
            throw new IOException("the publisher is closed");
        } catch (ShutdownSignalException e) {
            if (e.isHardError()) {
                throw e;
            }
            return Diagnosis.brokerSaid(e).orElse(e.toString()); // such as a missing exchange or an oversized body
        } catch (RuntimeException e) {
            return e.toString(); // the client could not encode it, and has used up a sequence number all the same
        }
    }

    private void expire(long now) {
        complete(unconfirmed.expire(now, connection.trouble()));
    }

    private void complete(List<Message> settled) {
        window.release(settled.size()); // first, so that a callback may publish
        settled.forEach(message -> message.future.complete(message.outcome));
        LockSupport.unpark(sender);
    }

    private boolean acquire(int places) {
        try {
            return window.tryAcquire(places, timeoutNanos, NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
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

    /** Waits up to the timeout for outstanding confirms. Whatever is left then ends as unknown. */
    @Override
    public synchronized void close() {
        if (!accepting) {
            return;
        }
        accepting = false;
        if (acquire(windowSize)) {
            window.release(windowSize);
        }
        sending = false;
        expire(System.nanoTime() + timeoutNanos);
        timer.shutdown();
        connection.close(); // also waits for the I/O thread to complete the last futures
    }
}
