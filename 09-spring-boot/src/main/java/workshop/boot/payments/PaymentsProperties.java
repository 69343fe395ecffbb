package workshop.boot.payments;

import java.time.Duration;
import java.util.List;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.util.Assert;

/** The settings under {@code payments} in application-payments.yml. */
@ConfigurationProperties("payments")
record PaymentsProperties(String queue, List<Duration> retryDelays, Duration batchTimeLimit, Duration rememberFor) {
    PaymentsProperties {
        Assert.hasText(queue, "payments.queue must name a queue");
        Assert.isTrue(
                !retryDelays.isEmpty() && retryDelays.stream().allMatch(delay -> delay.toMillis() > 0),
                "payments.retry-delays must list one or more positive delays");
        Assert.isTrue(batchTimeLimit.toMillis() > 0, "payments.batch-time-limit must be positive");
        Assert.isTrue(rememberFor.toMillis() > 0, "payments.remember-for must be positive");
    }

    /** A queue's arguments cannot change, so the delay is part of its name. */
    String retryQueue(Duration delay) {
        return queue + ".after-" + delay.toMillis() + "ms";
    }
}
