package workshop.deadletter.retry;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.rabbitmq.client.AMQP;
import java.io.IOException;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import workshop.common.ConfirmedPublisher;
import workshop.common.Outage;
import workshop.common.Outcome;
import workshop.deadletter.parking.Copies;

/** Publishes one copy of a failed message and waits for the confirm, for as long as the broker is down or blocked. */
public final class Copier {
    /** What the consumer must do with the original. */
    public enum Original {
        /** The copy is confirmed. */
        ACK,
        /** There can be no copy. Reject without requeue, and the broker parks the original as it is. */
        PARK,
        /** The program is stopping, and the broker has not answered. The original must go back to its queue. */
        HAND_BACK
    }

    private static final Logger log = LoggerFactory.getLogger(Copier.class);
    /** A queue also refuses for a moment when it has no leader. With the back-off, this lasts about 4 seconds. */
    private static final int MAX_REFUSALS = 8;

    private final ConfirmedPublisher publisher;
    private final String queue;
    private final AMQP.BasicProperties properties;
    private final byte[] body;
    private @Nullable CompletableFuture<Outcome> answer;
    private int refusals;

    public Copier(ConfirmedPublisher publisher, Retry.Next next, byte[] body) {
        this.publisher = publisher;
        this.queue = next.queue();
        this.body = body;
        AMQP.BasicProperties given = next.properties();
        if (given.getMessageId() == null) { // a copy can arrive twice, and only an id shows that
            given = given.builder().messageId(UUID.randomUUID().toString()).build();
            log.info("The message has no id, so its copy gets the id {}", given.getMessageId());
        }
        this.properties = given;
    }

    /** {@code frameMax} is the connection's. {@code stopping} is asked while we wait. */
    public Original send(int frameMax, BooleanSupplier stopping) throws IOException {
        if (Copies.hasUnreadableText(properties)) {
            return park("its id or another property is not UTF-8, so a copy would differ");
        } else if (!Copies.fits(properties, frameMax)) {
            return park("its headers are too large for a copy");
        }
        try {
            Outcome outcome = Outage.waitOut(this::finalOutcome, TimeoutException.class::isInstance, stopping);
            return outcome.isConfirmed() ? Original.ACK : park("its copy was not confirmed: " + outcome.reason());
        } catch (TimeoutException gaveUp) {
            return Original.HAND_BACK;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return Original.HAND_BACK;
        } catch (Exception e) {
            throw new IOException("Could not publish a copy to " + queue, e);
        }
    }

    /** Throws TimeoutException if it is too early to tell. Publishes again only when the last try has ended. */
    private Outcome finalOutcome() throws ExecutionException, InterruptedException, TimeoutException {
        if (answer == null) {
            answer = publisher.publish("", queue, properties, body);
        }
        Outcome outcome;
        try {
            outcome = answer.get(2, SECONDS);
        } catch (TimeoutException e) {
            throw new TimeoutException("RabbitMQ has not confirmed a copy; it may be down, or blocked by an alarm");
        }
        answer = null;
        if (outcome.status() == Outcome.Status.UNKNOWN
                || (outcome.status() == Outcome.Status.REFUSED && ++refusals < MAX_REFUSALS)) {
            throw new TimeoutException("a copy for " + queue + " was not confirmed: " + outcome.reason());
        }
        return outcome;
    }

    private static Original park(String why) {
        log.error("Parking the original, because {}", why);
        return Original.PARK;
    }
}
