package workshop.audit.scenario;

import static workshop.lab.journal.Kind.ACK;
import static workshop.lab.journal.Kind.DELIVER;

import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import workshop.audit.learn.Profile;
import workshop.audit.stage.Log;
import workshop.audit.stage.Messages;
import workshop.lab.journal.Event;

/** The delivery that a relay published a lost message for. The wire does not name it, so it is worked out. */
final class Input {
    private Input() {}

    /**
     * Words that show it to be acked. Empty if it is not, or in doubt.
     *
     * @param outputs how many of the relay's messages have reached a queue
     */
    static Optional<String> proofOfItsAck(Publication lost, long outputs) {
        Log log = lost.run().log();
        Profile profile = lost.profile();
        List<Event> earlier = log.all(DELIVER.and(lost::isEarlier).and(delivery -> !delivery.isSwallowed()));
        List<Event> named = earlier.stream()
                .filter(delivery -> Messages.mentions(lost.message(), Messages.of(delivery)))
                .toList();
        if (named.size() != 1 && profile.consumed().size() == 1 && profile.publishes() % profile.inputs() == 0) {
            // Each message leads to the same number of publishes, so counting is enough.
            long acks = log.count(ACK);
            return Scenario.when(
                    acks * profile.publishes() > outputs * profile.inputs(),
                    "the program has acked " + acks + " of its messages, but what it published is in a queue for only "
                            + outputs * profile.inputs() / profile.publishes());
        }
        Set<Event> acked = new HashSet<>();
        log.all(ACK.and(ack -> !ack.isSwallowed())).forEach(ack -> acked.add(ack.answers()));
        return Scenario.when(
                !earlier.isEmpty() && acked.containsAll(named.isEmpty() ? earlier : named),
                named.size() == 1
                        ? "the program has acked the delivery from "
                                + named.get(0).queue() + " that it published this for"
                        : "the program has acked every delivery that it could have published this for");
    }
}
