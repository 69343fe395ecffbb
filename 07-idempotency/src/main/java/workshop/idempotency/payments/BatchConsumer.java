package workshop.idempotency.payments;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.Delivery;
import com.rabbitmq.client.ShutdownSignalException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import workshop.common.Problem;
import workshop.common.Subscription;
import workshop.idempotency.Payment;
import workshop.idempotency.Store;
import workshop.idempotency.Store.Result;
import workshop.idempotency.Store.Unavailable;
import workshop.idempotency.Topology;

/** Gives a store whatever has already arrived as one batch, and acks once the store has it. */
public final class BatchConsumer implements AutoCloseable {
    /** Bounds a batch, and so the memory in use. */
    public static final int PREFETCH = 1_000;

    private static final Logger log = LoggerFactory.getLogger(BatchConsumer.class);

    private record Arrival(long tag, Payment payment) {}

    private final BlockingQueue<Arrival> arrived = new LinkedBlockingQueue<>();
    private final Channel channel;
    private final Store store;
    private final Subscription subscription;
    private final CompletableFuture<Void> finished;
    private volatile @Nullable Unavailable outage;

    /** Starts on a channel of its own, and closes the store when it ends. See {@link Topology#declareQueue}. */
    public BatchConsumer(Connection connection, String queue, Store store) throws IOException {
        this.store = store;
        channel = connection.createChannel();
        channel.addShutdownListener(signal -> arrived.clear()); // the broker has taken them back
        channel.basicQos(PREFETCH);
        subscription = new Subscription(channel, queue, e -> e.getCause() instanceof Unavailable, this::receive);
        channel.basicConsume(queue, /* autoAck= */ false, subscription);
        finished = CompletableFuture.runAsync(this::work, job -> new Thread(job, queue + "-batches").start());
    }

    /** For {@code Program.awaitCtrlC}, or to learn why the consumer stopped. */
    public Subscription subscription() {
        return subscription;
    }

    private void receive(String consumerTag, Delivery delivery) throws IOException {
        Unavailable cause = outage;
        if (cause != null && delivery.getEnvelope().isRedeliver()) {
            // The subscription now waits too. Otherwise it would subscribe again after each consumer timeout, and
            // each time would count against the delivery limit of every message.
            throw new Problem(String.valueOf(cause.getMessage()), "start the store, or mend it", cause);
        }
        long tag = delivery.getEnvelope().getDeliveryTag();
        try {
            arrived.add(new Arrival(tag, Payment.from(delivery.getProperties().getMessageId(), delivery.getBody())));
        } catch (IllegalArgumentException e) {
            park(tag, e.getMessage());
        }
    }

    private void work() {
        Store watched = this::applyAndNoteOutage;
        try (store) {
            while (!subscription.ended().isDone() || !arrived.isEmpty()) {
                Arrival first = arrived.poll(50, MILLISECONDS);
                if (first != null) {
                    List<Arrival> batch = new ArrayList<>(List.of(first));
                    arrived.drainTo(batch); // takes what is there, and never waits for more
                    List<Payment> payments =
                            batch.stream().map(Arrival::payment).toList();
                    settle(batch, watched.applyPatiently(payments, subscription.ended()::isDone));
                }
            }
        } catch (Unavailable | InterruptedException | RuntimeException | Error e) {
            log.error("The batch consumer stopped: {}", e.toString());
            subscription.ended().completeExceptionally(e);
        }
        try {
            channel.abort(); // hands back whatever is not acked
        } catch (IOException e) {
            log.debug("The channel was gone already", e);
        }
    }

    private List<Result> applyAndNoteOutage(List<Payment> payments) throws Unavailable {
        try {
            List<Result> results = store.apply(payments);
            outage = null;
            return results;
        } catch (Unavailable e) {
            outage = e;
            throw e;
        }
    }

    private void settle(List<Arrival> batch, List<Result> results) {
        try {
            long highest = 0;
            for (int i = 0; i < batch.size(); i++) {
                Arrival arrival = batch.get(i);
                // A delivery that the broker has taken back will come again, and is settled then.
                if (!subscription.holds(arrival.tag())) {
                    continue;
                }
                if (results.get(i) == Result.REFUSED) {
                    park(arrival.tag(), "the store refused " + arrival.payment());
                } else {
                    highest = arrival.tag();
                }
            }
            if (highest > 0) {
                // Safe because this one thread takes the channel's deliveries in order.
                channel.basicAck(highest, /* multiple= */ true);
            }
        } catch (IOException | ShutdownSignalException e) {
            log.debug("The channel is gone. The batch will come again, and its markers will stop it.", e);
        }
    }

    private void park(long tag, @Nullable String reason) throws IOException {
        log.warn("Parking a message: {}", reason);
        channel.basicReject(tag, /* requeue= */ false);
    }

    /** Takes no new deliveries and finishes those already here, unless the store is down. */
    @Override
    public void close() throws IOException {
        try {
            subscription.close();
        } finally {
            subscription.ended().complete(null);
            finished.join();
        }
    }
}
