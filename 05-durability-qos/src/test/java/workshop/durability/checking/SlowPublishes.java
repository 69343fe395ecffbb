package workshop.durability.checking;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.NoOpMetricsCollector;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import workshop.lab.Wait;

/**
 * Lets {@code basicPublish} return only once the client has read its ack, as when a busy machine holds up the thread. It is
 * a metrics collector, because the client calls one at just those moments.
 */
public final class SlowPublishes extends NoOpMetricsCollector {
    /** For an answer whose listeners wait for a lock that it holds while it publishes. */
    private static final Duration LONGEST = Duration.ofSeconds(1);

    private final AtomicInteger unanswered = new AtomicInteger();

    @Override
    public void basicPublish(Channel channel) {
        unanswered.incrementAndGet();
        Wait.upTo(LONGEST, () -> unanswered.get() <= 0);
    }

    @Override
    public void basicPublishAck(Channel channel, long sequenceNumber, boolean multiple) {
        unanswered.decrementAndGet();
    }
}
