package workshop.deadletter.retry;

import com.rabbitmq.client.AMQP;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import workshop.common.Text;
import workshop.deadletter.Malformed;
import workshop.deadletter.Topology;
import workshop.deadletter.parcel.Courier;
import workshop.deadletter.parcel.Parcel;
import workshop.deadletter.parking.Copies;

/** Tries a parcel once, and says where it goes after a failure: to the next delay queue, or to the parking queue. */
public record Retry(Courier courier, List<Duration> delays) {
    private static final Logger log = LoggerFactory.getLogger(Retry.class);

    /** Where to publish a copy, and with which properties. */
    public record Next(String queue, AMQP.BasicProperties properties) {}

    /** Empty if the parcel was shipped. */
    public Optional<Next> attempt(AMQP.BasicProperties properties, byte[] body) {
        int attempt = 1;
        try {
            attempt += attemptsSoFar(Copies.headersOf(properties));
            courier.book(Parcel.from(body));
            return Optional.empty();
        } catch (IOException | RuntimeException e) {
            return Optional.of(afterFailure(properties, body, attempt, e));
        }
    }

    private Next afterFailure(AMQP.BasicProperties original, byte[] body, int attempt, Exception failure) {
        String parcel = Copies.brief(Text.show(body));
        String why = Copies.brief(Objects.requireNonNullElse(failure.getMessage(), failure.toString()));
        Map<String, Object> headers = Copies.freshHeaders(original);
        headers.put(Copies.ATTEMPTS, attempt);
        if (failure instanceof Malformed || attempt > delays.size()) {
            log.warn("Parking {} after attempt {}: {}", parcel, attempt, why);
            headers.put(Copies.PARKED_FROM, Topology.SHIPMENTS);
            headers.put(Copies.PARKED_REASON, why);
            return new Next(Topology.PARKED, Copies.properties(original, headers));
        }
        Duration delay = delays.get(attempt - 1);
        log.info("Retrying {} in {} ms: {}", parcel, delay.toMillis(), why);
        return new Next(Topology.delayQueue(Topology.SHIPMENTS, delay), Copies.properties(original, headers));
    }

    /** Any publisher can set any header, and clients differ in the type that they give a number. */
    private static int attemptsSoFar(Map<String, ?> headers) {
        String count = Objects.toString(headers.get(Copies.ATTEMPTS), "0");
        if (!count.matches("\\d{1,9}")) {
            throw new Malformed("the attempts header is not a count");
        }
        return Integer.parseInt(count);
    }
}
