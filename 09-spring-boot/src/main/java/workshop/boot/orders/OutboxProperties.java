package workshop.boot.orders;

import java.time.Duration;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.util.Assert;

/** The settings under {@code outbox} in application-orders.yml. */
@ConfigurationProperties("outbox")
record OutboxProperties(int batchSize, Duration confirmTimeout, Duration sweepInterval, Duration retryDelay) {
    OutboxProperties {
        Assert.isTrue(batchSize > 0, "outbox.batch-size must be 1 or more");
        Assert.isTrue(confirmTimeout.toMillis() > 0, "outbox.confirm-timeout must be positive");
        Assert.isTrue(sweepInterval.toMillis() > 0, "outbox.sweep-interval must be positive");
        Assert.isTrue(retryDelay.toMillis() > 0, "outbox.retry-delay must be positive");
    }
}
