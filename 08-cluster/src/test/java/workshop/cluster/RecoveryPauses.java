package workshop.cluster;

import static workshop.lab.Require.refuse;

import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.RecoveryDelayHandler;
import java.time.Duration;

/** A check's outages are short, so it asks the factory how long the pauses would be in a long one. */
final class RecoveryPauses {
    private RecoveryPauses() {}

    /** {@code given} is the handler that the check has set. */
    static void requireBelow(Duration limit, ConnectionFactory factory, RecoveryDelayHandler given) {
        RecoveryDelayHandler its = factory.getRecoveryDelayHandler();
        long longest = factory.getNetworkRecoveryInterval();
        for (int attempt = 0; its != null && !its.equals(given) && attempt < 30; attempt++) {
            longest = Math.max(longest, its.getDelay(attempt));
        }
        refuse(
                longest >= limit.toMillis(),
                "In a long outage, recovery would pause for %d s. That is longer than the limit of %d s.",
                longest / 1_000,
                limit.toSeconds());
    }
}
