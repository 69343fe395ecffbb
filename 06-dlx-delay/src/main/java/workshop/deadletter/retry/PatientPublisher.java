package workshop.deadletter.retry;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import workshop.common.Broker;
import workshop.common.ConfirmedPublisher;

/** A publisher for copies. It waits a day for a confirm, since each timeout would mean sending one more copy. */
public record PatientPublisher(ConfirmedPublisher publisher) implements AutoCloseable {
    public PatientPublisher(Broker broker, String name) {
        this(new ConfirmedPublisher(broker, name, /* windowSize= */ 100, Duration.ofDays(1)));
    }

    /** Does not wait that day. The original of an unconfirmed copy has not been acked, so nothing is lost. */
    @Override
    public void close() {
        CompletableFuture.runAsync(publisher::close)
                .completeOnTimeout(null, 1, SECONDS)
                .join();
    }
}
