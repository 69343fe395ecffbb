package workshop.durability;

import static org.assertj.core.api.Assertions.assertThat;
import static workshop.lab.journal.Kind.CONFIRM;
import static workshop.lab.journal.Kind.NACK;
import static workshop.lab.journal.Kind.PUBLISH;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import workshop.durability.Depot.Parcel;
import workshop.durability.checking.Sending;
import workshop.lab.Link;
import workshop.lab.Sandbox;
import workshop.lab.Trap;
import workshop.lab.Wait;
import workshop.lab.journal.Event;

/** Faults of the network during a call of an answer to 05.5. With each of them, the call must not return. */
final class DispatchFaults {
    static final String CUT_OFF =
            "The connection broke, and dispatch still waits. A closed channel brings no more confirms.";
    private static final int WINDOW = 50;

    private final Sandbox lab;
    private final Class<?> answer;
    private final Link link;

    DispatchFaults(Sandbox lab, Class<?> answer) {
        this.lab = lab;
        this.answer = answer;
        link = lab.network().link();
    }

    /** From that moment on, no answer arrives. The answer may throw, or go on waiting until the connection is cut. */
    void fallSilent(Predicate<Event> moment, List<Parcel> parcels) throws Exception {
        lab.journal().forgetEvents();
        Depot depot = new Depot(lab, answer);
        Trap silence = link.before(moment, link::swallowReplies);
        depot.clock().shortenWaits(Duration.ofMillis(1), () -> published() > 1 && silence.hasStruck());
        Sending call = depot.dispatch(parcels);
        Fixtures.awaitLoss(lab, silence, call);
        Wait.upTo(Duration.ofSeconds(5), () -> call.isDone() || published() > 1);
        assertThat(published())
                .withFailMessage("dispatch published order 1, and then waited for its confirm.%n"
                        + "That costs a round trip for each parcel. Go on until 50 are unconfirmed.")
                .isGreaterThan(1);
        call.awaitEndOrLongWait(depot.clock());
        List<Event> unconfirmed = unconfirmed();
        link.cut();

        boolean timedOut = depot.clock().skips() > 0;
        assertThat(unconfirmed.size())
                .withFailMessage(
                        "No confirms came, and dispatch went on until %d parcels were unconfirmed. The limit is 50.%n"
                                + "Only an ack or a nack makes room in the window. A return or a timeout does not.",
                        unconfirmed.size())
                .isLessThanOrEqualTo(WINDOW);
        assertThat(call.failure(CUT_OFF))
                .withFailMessage(() ->
                        "No confirm came for " + unconfirmed.get(0).message().name()
                                + ", yet dispatch returned as if all was well.\n"
                                + (timedOut
                                        ? "Its wait ran out of time, and a timeout is not a confirm. Throw."
                                        : "Wait for the last confirms, and throw if they do not come."))
                .isNotNull();
    }

    void interruptTheWait(List<Parcel> parcels) throws Exception {
        lab.journal().forgetEvents();
        Depot depot = new Depot(lab, answer);
        Trap silence = link.before(PUBLISH, link::swallowReplies);
        Sending call = depot.dispatch(parcels);
        Fixtures.awaitLoss(lab, silence, call);
        call.interrupt();
        call.awaitEndOrLongWait(depot.clock());
        link.cut();

        assertThat(call.failure(CUT_OFF))
                .withFailMessage("The wait for order 1 was interrupted, and dispatch returned as if all was well.%n"
                        + "An interrupt is not a confirm. Let the exception out.")
                .isNotNull();
    }

    void cutAt(Predicate<Event> moment, List<Parcel> parcels) throws Exception {
        lab.journal().forgetEvents();
        Depot depot = new Depot(lab, answer);
        Trap cut = link.before(moment, link::cut);
        // A second is enough to notice the cut. An answer that does not look then reaches its own time limit.
        depot.clock().shortenWaits(Duration.ofSeconds(1), () -> Fixtures.hasStruck(lab, cut));

        assertThat(depot.dispatch(parcels).failure(CUT_OFF))
                .withFailMessage(() -> "The connection broke with no confirm for "
                        + cut.struckAt().map(event -> event.message().name()).orElse("a parcel")
                        + ", yet dispatch returned as if all was well.\nThat parcel is in no queue. Throw.")
                .isNotNull();
    }

    private int published() {
        return lab.journal().events(PUBLISH).size();
    }

    /** The publishes for which no ack or nack has got through. */
    private List<Event> unconfirmed() {
        List<Event> events = lab.journal().events();
        List<Event> open = new ArrayList<>(events.stream().filter(PUBLISH).toList());
        events.stream()
                .filter(event -> (CONFIRM.test(event) || NACK.test(event)) && !event.isSwallowed())
                .forEach(answer -> open.remove(answer.answers()));
        return open;
    }
}
