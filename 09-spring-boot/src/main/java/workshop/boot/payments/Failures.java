package workshop.boot.payments;

import static java.util.Objects.requireNonNullElse;

import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.amqp.core.Message;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.stereotype.Component;
import org.springframework.util.StringUtils;

/** Sends a message that failed to a retry queue, or to the parking queue. Returns only once it is there. */
@Component
class Failures {
    static final String REASON = "payments-reason";
    private static final String FAILED_CALLS = "payments-failed-calls";
    private static final Logger log = LoggerFactory.getLogger(Failures.class);

    private final Mover mover;
    private final Outages outages;
    private final Traces traces;
    private final PaymentsProperties properties;

    Failures(Mover mover, Outages outages, Traces traces, PaymentsProperties properties) {
        this.mover = mover;
        this.outages = outages;
        this.traces = traces;
        this.properties = properties;
    }

    /** For a failure that may pass. After the last delay, the message is parked. */
    void retry(Message message, RuntimeException cause) {
        int earlier = failedCalls(message);
        String why = describe(cause);
        if (earlier >= properties.retryDelays().size()) {
            move(message, Topology.PARKED, REASON, "failed " + (earlier + 1L) + " times: " + why, why);
        } else {
            String queue = properties.retryQueue(properties.retryDelays().get(earlier));
            move(message, queue, FAILED_CALLS, earlier + 1, why);
        }
    }

    /** For a message that has not had its turn. It waits for the first delay, and uses up no retry. */
    void postpone(Message message) {
        String queue = properties.retryQueue(properties.retryDelays().get(0));
        move(message, queue, FAILED_CALLS, failedCalls(message), "its batch ran out of time");
    }

    /** For a message that no retry can mend. */
    void park(Message message, RuntimeException cause) {
        String why = describe(cause);
        move(message, Topology.PARKED, REASON, "bad message: " + why, why);
    }

    private void move(Message message, String queue, String header, Object note, String why) {
        traces.inSpan(queue.equals(Topology.PARKED) ? "park" : "retry", message, () -> {
            outages.waitOut(() -> mover.copy(message, queue, Map.of(header, note)));
            String id = oneLine(message.getMessageProperties().getMessageId());
            log.warn("Moved message {} to {}: {}", id, queue, why);
        });
    }

    private static int failedCalls(Message message) {
        Object header = message.getMessageProperties().getHeader(FAILED_CALLS);
        return header instanceof Integer count ? Math.max(count, 0) : 0;
    }

    private static String describe(RuntimeException e) {
        Throwable cause = NestedExceptionUtils.getMostSpecificCause(e);
        return oneLine(requireNonNullElse(cause.getMessage(), cause.toString()));
    }

    /** Makes a sender's text safe to print. */
    static String oneLine(@Nullable Object text) {
        return StringUtils.truncate(String.valueOf(text), 300).replaceAll("\\p{Cc}+", " ");
    }
}
