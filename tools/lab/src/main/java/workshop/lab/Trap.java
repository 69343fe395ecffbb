package workshop.lab;

import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import workshop.lab.journal.Event;

/** A fault that waits on a {@link Link} for its moment. It strikes once. */
public final class Trap {
    private final Predicate<Event> moment;
    private final boolean letsItPass;
    private final Runnable fault;
    private boolean armed = true;
    private volatile boolean sprung;
    private volatile @Nullable Event struckAt;
    private volatile @Nullable RuntimeException failure;

    private Trap(Predicate<Event> moment, boolean letsItPass, Runnable fault) {
        this.moment = moment;
        this.letsItPass = letsItPass;
        this.fault = fault;
    }

    static Trap before(Predicate<Event> moment, Runnable fault) {
        return new Trap(moment, /* letsItPass= */ false, fault);
    }

    static Trap after(Predicate<Event> moment, Runnable fault) {
        return new Trap(moment, /* letsItPass= */ true, fault);
    }

    /** The event that it struck at, once the fault has been caused. Throws what the fault threw. */
    public Optional<Event> struckAt() {
        if (failure != null) {
            throw failure;
        }
        return Optional.ofNullable(struckAt);
    }

    public boolean hasStruck() {
        return struckAt().isPresent();
    }

    /** Whether its moment has come. The fault may still be under way. */
    public boolean hasSprung() {
        return sprung;
    }

    /** Disarms it. If it has sprung already, waits until the fault has been caused. */
    public Optional<Event> awaitStruck() {
        disarm();
        if (sprung) {
            Wait.until("the fault has been caused", this::hasStruck);
        }
        return struckAt();
    }

    public synchronized void disarm() {
        armed = false;
    }

    Trap setOn(List<Link> links) {
        links.forEach(link -> link.traps.add(this));
        return this;
    }

    /** The event, if this is the moment. Only one caller ever gets one, and must then {@link #strike}. */
    synchronized @Nullable Event claim(List<Event> events, boolean passed) {
        if (armed && passed == letsItPass) {
            for (Event event : events) {
                if (moment.test(event)) {
                    armed = false;
                    sprung = true;
                    return event;
                }
            }
        }
        return null;
    }

    void strike(Event event) {
        try {
            fault.run();
        } catch (RuntimeException e) {
            failure = e;
        }
        struckAt = event;
    }
}
