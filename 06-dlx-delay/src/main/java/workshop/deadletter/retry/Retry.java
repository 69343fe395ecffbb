package workshop.deadletter.retry;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import workshop.deadletter.Copies;
import workshop.deadletter.Malformed;
import workshop.deadletter.Topology;
import workshop.deadletter.parcel.Courier;
import workshop.deadletter.parcel.Parcel;

/** Tries a parcel once, and says where it goes after a failure: to the next delay queue, or to the parking queue. */
public record Retry(Courier courier, List<Duration> delays) {
    public static final String ATTEMPTS = "attempts";
    public static final String PARKED_FROM = "parked-from";
    public static final String PARKED_REASON = "parked-reason";

    private static final Logger log = LoggerFactory.getLogger(Retry.class);

    /** Where to publish a copy, and with which headers. */
    public record Next(String queue, Map<String, Object> headers) {}

    /** Empty if the parcel was shipped. */
    public Optional<Next> attempt(Map<String, ?> headers, byte[] body) {
        int attempt = 1;
        try {
            attempt += attemptsSoFar(headers);
            courier.book(Parcel.from(body));
            return Optional.empty();
        } catch (IOException | RuntimeException e) {
            return Optional.of(afterFailure(headers, body, attempt, e));
        }
    }

    private Next afterFailure(Map<String, ?> original, byte[] body, int attempt, Exception failure) {
        String parcel = Copies.brief(new String(body, UTF_8));
        String why = Copies.brief(Objects.requireNonNullElse(failure.getMessage(), failure.toString()));
        Map<String, Object> headers = Copies.freshHeaders(original);
        headers.put(ATTEMPTS, attempt);
        if (failure instanceof Malformed || attempt > delays.size()) {
            log.warn("Parking {} after attempt {}: {}", parcel, attempt, why);
            headers.put(PARKED_FROM, Topology.SHIPMENTS);
            headers.put(PARKED_REASON, why);
            return new Next(Topology.PARKED, headers);
        }
        Duration delay = delays.get(attempt - 1);
        log.info("Retrying {} in {} ms: {}", parcel, delay.toMillis(), why);
        return new Next(Topology.delayQueue(Topology.SHIPMENTS, delay), headers);
    }

    /** Any publisher can set any header, and clients differ in the type that they give a number. */
    private static int attemptsSoFar(Map<String, ?> headers) {
        String count = Objects.toString(headers.get(ATTEMPTS), "0");
        if (!count.matches("\\d{1,9}")) {
            throw new Malformed("the attempts header is not a count");
        }
        return Integer.parseInt(count);
    }
}
