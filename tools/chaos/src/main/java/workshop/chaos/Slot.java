package workshop.chaos;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/**
 * One entry of a schedule: a kind of fault, with the time that it gets.
 *
 * @param target chooses the node, the consumer or the direction that the fault hits
 * @param millis how long its orders are spread over
 */
record Slot(Kind kind, int target, int millis) {
    /** Each with how long it lasts, and the time that it gets in the schedule, recovery included. */
    enum Kind {
        KILL_LEADER(1_500, 8_000),
        KILL_NODE(1_500, 8_000),
        FREEZE_NODE(6_000, 11_000),
        CUT_PRODUCER(400, 3_000),
        CUT_CONSUMERS(400, 3_000),
        KILL_CONSUMER(400, 3_000);

        final int lastsMillis;
        final int slotMillis;

        Kind(int lastsMillis, int slotMillis) {
            this.lastsMillis = lastsMillis;
            this.slotMillis = slotMillis;
        }
    }

    /** The schedule is made of rounds. Each round has every kind of fault once, in a shuffled order. */
    static List<Slot> schedule(long seed, int count) {
        Random random = new Random(seed);
        List<Slot> slots = new ArrayList<>();
        while (slots.size() < count) {
            List<Kind> round = new ArrayList<>(List.of(Kind.values()));
            Collections.shuffle(round, random);
            round.forEach(kind -> slots.add(new Slot(kind, random.nextInt(6), kind.slotMillis)));
        }
        return slots.subList(0, count);
    }
}
