package workshop.simple;

import static workshop.lab.journal.Kind.ACK;

import java.time.Duration;
import java.util.function.BooleanSupplier;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.lab.answer.SlowWork;

/** Finds an ack that does not wait for the work. */
final class EarlyAck {
    private EarlyAck() {}

    /** Call it from inside the work on that message. */
    static boolean comesFor(Sandbox lab, String message) {
        BooleanSupplier isAcked = () -> !lab.journal().events(ACK.of(message)).isEmpty();
        boolean inTheCallback = SlowWork.isInTheCallback();
        // If the work runs on another thread, the callback is still free to ack. Give it time to.
        Wait.upTo(Duration.ofMillis(inTheCallback ? 20 : 2_000), isAcked::getAsBoolean);
        return isAcked.getAsBoolean();
    }
}
