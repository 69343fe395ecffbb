package workshop.boot.orders;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.amqp.AmqpException;
import org.springframework.context.SmartLifecycle;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.stereotype.Component;
import org.springframework.transaction.event.TransactionalEventListener;
import org.springframework.transaction.support.TransactionTemplate;

/** Moves events from the outbox to the broker, on a thread of its own. Any number of instances may run. */
@Component
class OutboxRelay implements SmartLifecycle {
    private static final Logger log = LoggerFactory.getLogger(OutboxRelay.class);

    private final Outbox outbox;
    private final EventSender sender;
    private final TransactionTemplate transaction;
    private final OutboxProperties properties;
    private final Semaphore work = new Semaphore(0);
    private volatile CountDownLatch stopping = new CountDownLatch(0);
    private volatile Runnable whenStopped = () -> {};

    OutboxRelay(
            Outbox outbox,
            EventSender sender,
            TransactionTemplate transaction,
            OutboxProperties properties,
            MeterRegistry meters) {
        this.outbox = outbox;
        this.sender = sender;
        this.transaction = transaction;
        this.properties = properties;
        Gauge.builder("outbox.age", outbox::ageInSeconds).baseUnit("seconds").register(meters);
    }

    /** Runs after the commit, when the relay can see the new row. */
    @TransactionalEventListener(Outbox.Added.class)
    void wake() {
        work.release();
    }

    private void run() {
        try {
            while (isRunning()) {
                relayOrWait();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            whenStopped.run();
        }
    }

    private void relayOrWait() throws InterruptedException {
        try {
            work.drainPermits();
            int claimed = transaction.execute(status -> relayBatch());
            if (claimed < properties.batchSize() && isRunning()) {
                boolean unused = work.tryAcquire(properties.sweepInterval().toMillis(), MILLISECONDS);
            }
        } catch (RuntimeException e) {
            String server = e instanceof AmqpException ? "RabbitMQ" : "the database";
            log.warn(
                    "The relay waits for {}: {}",
                    server,
                    NestedExceptionUtils.getMostSpecificCause(e).toString());
            boolean unused = stopping.await(properties.retryDelay().toMillis(), MILLISECONDS);
        }
    }

    /** The rows stay locked until the commit. If this instance dies first, another one sends them again. */
    private int relayBatch() {
        List<Outbox.Row> rows = outbox.claim(properties.batchSize());
        if (rows.isEmpty()) {
            return 0;
        }
        Set<UUID> confirmed = sender.send(rows);
        outbox.delete(List.copyOf(confirmed));
        if (confirmed.size() < rows.size()) {
            outbox.postpone(rows.stream().map(Outbox.Row::id).toList(), properties.retryDelay());
        }
        return rows.size();
    }

    @Override
    public void start() {
        stopping = new CountDownLatch(1);
        Thread thread = new Thread(this::run, "outbox-relay");
        thread.setDaemon(true);
        thread.start();
    }

    /** Boot waits for the callback, so the batch in hand is finished and is not sent twice. */
    @Override
    public void stop(Runnable callback) {
        whenStopped = callback;
        stop();
    }

    @Override
    public void stop() {
        stopping.countDown();
        work.release();
    }

    @Override
    public boolean isRunning() {
        return stopping.getCount() > 0;
    }

    /** Stops after the web server, and before the connection to the broker. */
    @Override
    public int getPhase() {
        return 0;
    }
}
