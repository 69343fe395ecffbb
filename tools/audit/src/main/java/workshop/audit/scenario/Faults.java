package workshop.audit.scenario;

import java.util.Locale;
import java.util.function.Function;
import workshop.audit.learn.Profile;

/** The scenarios, in the order in which they run. */
public enum Faults {
    MESSAGE_SWALLOWED(MessageSwallowed::new),
    CONFIRM_SWALLOWED(ConfirmSwallowed::new),
    NO_QUEUE(NoQueue::new),
    FULL_QUEUE(FullQueue::new),
    KILLED_HOLDING(KilledHolding::new),
    KILLED_PUBLISHING(KilledPublishing::new),
    KILLED_AFTER_ACK(KilledAfterAck::new),
    LINK_CUT(LinkCut::new),
    QUEUE_DELETED(QueueDeleted::new),
    MALFORMED(Malformed::new),
    REPEAT(Repeat::new),
    ALARM(Alarm::new),
    RESTART(Restart::new);

    @SuppressWarnings("ImmutableEnumChecker") // a constructor
    private final Function<Profile, Scenario> constructor;

    Faults(Function<Profile, Scenario> constructor) {
        this.constructor = constructor;
    }

    public Scenario scenarioFor(Profile profile) {
        return constructor.apply(profile);
    }

    /** The name for {@code --only}. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
