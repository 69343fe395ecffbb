package workshop.boot;

import static workshop.lab.Require.require;
import static workshop.lab.journal.Kind.ACK;
import static workshop.lab.journal.Kind.PUBLISH;

import com.rabbitmq.http.client.domain.QueueInfo;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import workshop.boot.exercise.Shipping;
import workshop.lab.ExerciseCheck;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.lab.answer.Lasting;
import workshop.lab.journal.Event;
import workshop.lab.journal.Kind;

/** Follows a parcel that always fails. It may reach the parking queue as a dead letter, or as a confirmed copy. */
@ExerciseCheck
class ShippingCheck {
    private static final String PARCELS = "lesson09.parcels";
    private static final String PARKED = "lesson09.parcels.parked";
    private static final String BROKEN = "broken parcel of crème";
    private static final String FLAKY = "flaky parcel";
    private static final String GOOD = "good parcel";
    private static final Predicate<Event> SETTLED = ACK.or(Kind.REJECT);

    private final List<String> tries = new CopyOnWriteArrayList<>();
    private Sandbox lab;

    final class Carrier implements Consumer<String> {
        @Override
        public void accept(String parcel) {
            tries.add(parcel);
            if (parcel.startsWith("broken") || (parcel.equals(FLAKY) && tries(FLAKY) < 3)) {
                throw new IllegalStateException("the carrier did not answer");
            }
        }
    }

    Class<?> answer() {
        return Shipping.class;
    }

    @Test
    void aParcelThatKeepsFailingIsParked(Sandbox lab) throws Exception {
        this.lab = lab;
        String retry = "listener.simple.retry.";
        new SmallBoot(lab, retry + "enabled=true", retry + "max-retries=2", retry + "initial-interval=1ms")
                .with(new Carrier())
                .startWith(answer());
        require(lab.queues().consumers(PARCELS) > 0, "Nothing listens to %s.", PARCELS);
        lab.queues().publish("", PARCELS, List.of(FLAKY, GOOD, BROKEN));
        Wait.upTo(
                Duration.ofSeconds(15),
                () -> Stream.of(FLAKY, GOOD, BROKEN)
                        .allMatch(parcel -> saw(SETTLED.and(event -> event.isAbout(parcel)))));

        require(
                !saw(Kind.REJECT.and(Event::isRequeue)),
                "A parcel that failed was handed back to its queue, so its tries start all over. Park it after the third.");
        require(tries(GOOD) == 1, "A good parcel was shipped %d times.", tries(GOOD));
        require(
                tries(FLAKY) == 3 && tries(BROKEN) == 3,
                "A parcel that failed was tried %d times, and should be tried 3 times. Spring retries only if the listener throws.",
                tries(FLAKY) == 3 ? tries(BROKEN) : tries(FLAKY));
        boolean rejected = saw(Kind.REJECT.of(BROKEN));
        require(
                !rejected || arguments(PARCELS).containsKey("x-dead-letter-exchange"),
                "\"%s\" is in no queue. Spring rejected it after the last retry, and its queue has nowhere to send it.",
                BROKEN);
        require(
                rejected || saw(PUBLISH),
                "\"%s\" is in no queue. It was acked after the last retry, and no copy was parked.",
                BROKEN);
        require(
                Stream.of(PARCELS, PARKED)
                        .allMatch(queue -> "quorum".equals(arguments(queue).get("x-queue-type"))),
                "Both queues must stay quorum queues.");
        require(
                !rejected || keepsDeadLetters(),
                "The queue drops a dead letter that the parking queue cannot take. Dead-lettering is at-least-once only with that strategy and with the overflow reject-publish.");

        requireThatParkedParcelsStay();
        Wait.upTo(Duration.ofSeconds(15), () -> lab.queues().ready(PARKED) > 0);
        List<String> parked = lab.queues().drainTexts(PARKED);
        require(
                parked.equals(List.of(BROKEN)),
                "The parking queue should hold \"%s\" and nothing else, but holds %s.",
                BROKEN,
                parked);

        if (!rejected) {
            lab.queues().channel().queueDelete(PARKED);
            outlasts("broken parcel 2", Kind.RETURN, "was missing");
            SmallBoot.declare(lab, PARKED, /* full= */ true);
            outlasts("broken parcel 3", Kind.NACK, "was full");
        }
    }

    /** An answer that parks a copy must not let go of the original when the copy fails. */
    private void outlasts(String parcel, Kind refusal, String trouble) throws Exception {
        lab.journal().forgetEvents();
        lab.queues().publish("", PARCELS, List.of(parcel));
        Wait.upTo(
                Duration.ofSeconds(3),
                () -> saw(ACK) || (saw(refusal) && saw(SETTLED.and(event -> event.isAbout(parcel)))));
        require(
                !saw(ACK),
                "\"%s\" is in no queue. The parking queue %s, and the original was acked all the same.",
                parcel,
                trouble);
        boolean hasNoLimit = hasNoDeliveryLimit(PARCELS);
        require(
                keepsDeadLetters() || !saw(Kind.REJECT.and(event -> !event.isRequeue() || !hasNoLimit)),
                "The parking queue %s, so \"%s\" was rejected. Its queue drops it, at the latest at its delivery limit.",
                trouble,
                parcel);
    }

    private void requireThatParkedParcelsStay() {
        Lasting.queue(queue(PARKED)).requireWaitsForItsConsumer();
        require(
                hasNoDeliveryLimit(PARKED),
                "The parking queue has a delivery limit, 20 by default. Each look at a parcel counts, and then it is dropped.");
    }

    private boolean hasNoDeliveryLimit(String queue) {
        return arguments(queue).get("x-delivery-limit") instanceof Number limit && limit.intValue() < 0;
    }

    private boolean keepsDeadLetters() {
        Map<String, Object> arguments = arguments(PARCELS);
        return arguments.containsKey("x-dead-letter-exchange")
                && "at-least-once".equals(arguments.get("x-dead-letter-strategy"))
                && "reject-publish".equals(arguments.get("x-overflow"));
    }

    private Map<String, Object> arguments(String queue) {
        return queue(queue).getArguments();
    }

    private QueueInfo queue(String name) {
        QueueInfo found = lab.management().getQueue(lab.vhost(), name);
        require(found != null, "The queue %s is not declared.", name);
        return found;
    }

    private boolean saw(Predicate<Event> event) {
        return !lab.journal().events(event).isEmpty();
    }

    private int tries(String parcel) {
        return Collections.frequency(tries, parcel);
    }
}
