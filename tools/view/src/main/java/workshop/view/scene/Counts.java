package workshop.view.scene;

import java.util.Map;
import java.util.TreeMap;

/** The running totals. */
final class Counts implements Box.Source {
    private final Picture picture;
    private final Map<String, Long> totals =
            new TreeMap<>(Map.of("sent", 0L, "confirmed", 0L, "acked", 0L, "redelivered", 0L, "gone", 0L));

    Counts(Picture picture) {
        this.picture = picture;
        picture.changed(this);
    }

    void add(String total, long amount) {
        totals.merge(total, amount, Long::sum);
        picture.changed(this);
    }

    @Override
    public String id() {
        return "counts";
    }

    @Override
    public Box box() {
        return new Box("counts", "", "", "", "", new TreeMap<>(totals));
    }
}
