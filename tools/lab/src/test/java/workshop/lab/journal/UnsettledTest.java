package workshop.lab.journal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.NavigableSet;
import java.util.Random;
import java.util.TreeSet;
import java.util.stream.LongStream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import workshop.lab.journal.Unsettled.Run;

class UnsettledTest {
    private static final Event EVENT = new Event(Kind.DELIVER);

    @Property(tries = 20, seed = "1")
    void anAckCoversTheSameTagsAsInAPlainSet(@ForAll long seed) {
        Random random = new Random(seed);
        Unsettled unsettled = new Unsettled();
        NavigableSet<Long> open = new TreeSet<>();
        long last = 0;
        for (int step = 0; step < 60; step++) {
            for (int more = random.nextInt(4) == 0 ? random.nextInt(Unsettled.DETAILS_KEPT) : 1; more > 0; more--) {
                unsettled.add(++last, EVENT);
                open.add(last);
            }
            long tag = last - random.nextInt(random.nextBoolean() ? 3 : (int) last + 1);
            boolean multiple = tag > 0 && random.nextInt(12) == 0;
            NavigableSet<Long> covered = open.subSet(multiple ? 0 : tag, true, tag, true);

            assertThat(tags(unsettled.take(tag, multiple))).isEqualTo(List.copyOf(covered));
            covered.clear();
        }
        assertThat(tags(unsettled.takeAll())).isEqualTo(List.copyOf(open));
    }

    @Example
    void aMillionTagsThatAreNeverSettledTakeNoMoreRoom() {
        Unsettled unsettled = new Unsettled();
        LongStream.rangeClosed(1, 1_000_000).forEach(tag -> unsettled.add(tag, EVENT));

        List<Run> all = unsettled.takeAll();

        assertThat(all.size()).isEqualTo(Unsettled.DETAILS_KEPT + 1);
        assertThat(all.stream().mapToLong(Run::count).sum()).isEqualTo(1_000_000);
    }

    private static List<Long> tags(List<Run> runs) {
        return runs.stream()
                .flatMap(run -> LongStream.rangeClosed(run.first(), run.last()).boxed())
                .toList();
    }
}
