package workshop.lab.journal;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A channel's publishes that wait for a confirm, or its deliveries that wait for an ack, by their tags. */
final class Unsettled {
    /** Past this many, only the tags are kept, so that a client which never acks cannot fill the memory. */
    static final int DETAILS_KEPT = 10_000;

    /** One tag with its event, or a range of tags without. */
    record Run(long first, long last, @Nullable Event event) {
        long count() {
            return last - first + 1;
        }
    }

    private final NavigableMap<Long, Run> byFirstTag = new TreeMap<>();

    /** Tags must rise. */
    void add(long tag, Event event) {
        if (byFirstTag.size() < DETAILS_KEPT) {
            put(new Run(tag, tag, event));
            return;
        }
        Run newest = byFirstTag.lastEntry().getValue();
        boolean extendsIt = newest.event() == null && newest.last() == tag - 1;
        put(new Run(extendsIt ? newest.first() : tag, tag, null));
    }

    void put(Run run) {
        if (run.count() > 0) {
            byFirstTag.put(run.first(), run);
        }
    }

    /** Removes what an ack or a confirm covers. As in AMQP, tag 0 with {@code multiple} covers all. */
    List<Run> take(long tag, boolean multiple) {
        long first = multiple ? 0 : tag;
        long last = multiple && tag == 0 ? Long.MAX_VALUE : tag;
        List<Run> taken = new ArrayList<>(1);
        for (Run run = nextWithin(first, last); run != null; run = nextWithin(first, last)) {
            byFirstTag.remove(run.first());
            if (run.first() < first) {
                put(new Run(run.first(), first - 1, null));
            }
            if (run.last() > last) {
                put(new Run(last + 1, run.last(), null));
            }
            taken.add(new Run(Math.max(first, run.first()), Math.min(last, run.last()), run.event()));
        }
        return taken;
    }

    List<Run> takeAll() {
        return take(0, /* multiple= */ true);
    }

    private @Nullable Run nextWithin(long first, long last) {
        Map.Entry<Long, Run> next = first == last ? byFirstTag.floorEntry(first) : byFirstTag.firstEntry();
        return next != null && next.getKey() <= last && next.getValue().last() >= first ? next.getValue() : null;
    }
}
