package workshop.common;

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
import workshop.common.Outcome.Status;
import workshop.common.Unconfirmed.Message;

/**
 * Publishes with confirms, from any number of threads, and resends after a lost connection. A resend can arrive twice,
 * with the same message id. Callbacks run on the I/O thread: they may publish, but not wait; use {@code ...Async}.
 */
public final class ConfirmedPublisher implements AutoCloseable {
    private final Unconfirmed unconfirmed = new Unconfirmed();
    private final PublisherConnection connection;
    private final Semaphore window;
    private final long timeoutNanos;
    private final Thread sender;
    private final Thread timer;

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
        connection = new PublisherConnection(broker, name);
        sender = new Thread(this::sendUntilDone, name + " sender");
        timer = new Thread(this::expireUntilDone, name + " timer");
        sender.start();
        timer.start();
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
        message.places = inCallback() ? 0 : 1; // a callback that waited for room would hold up the confirms
        try {
            if (!window.tryAcquire(message.places, timeoutNanos, NANOSECONDS)) {
                return notSent("the window stayed full; " + connection.trouble());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return notSent("the thread was interrupted");
        }
        if (!unconfirmed.add(message)) {
            window.release(message.places);
            return notSent("the publisher is closed");
        }
        LockSupport.unpark(sender);
        return message.future;
    }

    /** Only this thread starts a send, so messages go out in order and a blocked socket holds up no caller. */
    private void sendUntilDone() {
        while (!unconfirmed.isDone()) {
            try {
                Channel channel = connection.openChannel();
                listenTo(channel);
                complete(unconfirmed.channelLost(sendOn(channel)));
            } catch (IOException | TimeoutException | RuntimeException e) {
                complete(unconfirmed.channelLost(/* refusal= */ null));
                pause(unconfirmed.isDone() ? 0 : connection.failed(e));
            }
        }
    }

    private void listenTo(Channel channel) throws IOException {
        int id = unconfirmed.channel();
        channel.addReturnListener(back -> unconfirmed.returned(id, back));
        channel.addConfirmListener(
                (upTo, multiple) -> complete(unconfirmed.answered(id, upTo, multiple, /* ack= */ true)),
                (upTo, multiple) -> complete(unconfirmed.answered(id, upTo, multiple, /* ack= */ false)));
        channel.addShutdownListener(signal -> LockSupport.unpark(sender));
        channel.confirmSelect();
    }

    /** Sends until the broker closes the channel, and returns its reason. Throws if it is the connection that ends. */
    private String sendOn(Channel channel) throws IOException {
        while (channel.isOpen() && !unconfirmed.isDone()) {
            connection.onIoThread(() -> sendWhatWaits(channel));
            LockSupport.park(); // until a publish, an answer or the timer
        }
        ShutdownSignalException signal = channel.getCloseReason();
        if (signal == null || signal.isHardError()) {
            throw new IOException(signal);
        }
        return Diagnosis.brokerSaid(signal).orElse(signal.toString()); // such as a missing exchange
    }

    /** On the I/O thread, a burst needs no hand-over for each frame, and goes out in a few writes. */
    private void sendWhatWaits(Channel channel) throws IOException {
        for (Message next; channel.isOpen() && connection.hasRoom() && (next = unconfirmed.next()) != null; ) {
            try {
                channel.basicPublish(next.exchange, next.routingKey, /* mandatory= */ true, next.properties, next.body);
            } catch (ShutdownSignalException closed) {
                return;
            } catch (RuntimeException e) {
                complete(unconfirmed.notEncoded(e.toString()));
            }
        }
    }

    private void expireUntilDone() {
        while (!unconfirmed.isDone()) {
            pause(100);
            complete(unconfirmed.expire(System.nanoTime(), connection.trouble()));
        }
        connection.close();
        LockSupport.unpark(sender);
    }

    private void complete(List<Message> settled) {
        settled.forEach(message -> message.future.complete(message.outcome));
        window.release(settled.stream().mapToInt(message -> message.places).sum());
        LockSupport.unpark(unconfirmed.isDone() ? timer : sender);
    }

    private void pause(long millis) {
        long until = System.nanoTime() + millis * 1_000_000;
        while (!unconfirmed.isDone() && until - System.nanoTime() > 0) {
            LockSupport.parkNanos(until - System.nanoTime());
        }
    }

    private boolean inCallback() {
        return connection.isIoThread() || Thread.currentThread() == sender || Thread.currentThread() == timer;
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
        LockSupport.unpark(timer);
        try {
            if (!inCallback()) { // a callback cannot wait for its own thread
                timer.join();
                sender.join();
            }
        } catch (InterruptedException e) {
            close(); // the wait is bounded, so see it through
            Thread.currentThread().interrupt();
        }
    }
}
