package workshop.view.scene;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The newest steps, and the picture before them. When events come too fast to follow, one step stands for many. */
public final class History {
    /**
     * What a page needs to be up to date.
     *
     * @param start if not null, the page begins again from this picture
     * @param kept how many of the newest steps the page should keep
     */
    public record Update(Step.@Nullable Changes start, List<Step> steps, long last, int kept) {}

    private static final int REASONS_WORTH_A_STEP = 10;
    /** A step that touches fifty queues is many times as big as most, so fewer of those are kept. */
    private static final int PARTS_PER_STEP = 10;

    private final Picture picture;
    private final int capacity;
    private final int stepsPerSecond;
    private final Deque<Step> steps = new ArrayDeque<>();
    private final Step.Changes start = new Step.Changes(new LinkedHashMap<>(), new LinkedHashMap<>());
    private final Set<Step.Arrow> groupArrows = new LinkedHashSet<>();
    private long last;
    private long partsKept;
    private long grouped;
    private boolean groupLostOne;
    private long second;
    private int loadThisSecond;
    private int loadLastSecond;

    History(Picture picture, int capacity, int stepsPerSecond) {
        this.picture = picture;
        this.capacity = capacity;
        this.stepsPerSecond = stepsPerSecond;
    }

    /** For what may be grouped. Call it before the picture is changed. */
    Draft begin(String kind, long nanos) {
        long now = nanos / SECONDS.toNanos(1);
        if (now > second) {
            loadLastSecond = now == second + 1 ? loadThisSecond : 0;
            loadThisSecond = 0;
            second = now;
        }
        boolean calm = Math.max(++loadThisSecond, loadLastSecond) <= stepsPerSecond;
        return calm ? beginAlone(kind, nanos) : new Draft(kind, nanos, /* detailed= */ false);
    }

    /** For what always gets a step of its own, such as a fault. */
    Draft beginAlone(String kind, long nanos) {
        if (grouped > 0) {
            flush(nanos);
        }
        return new Draft(kind, nanos, /* detailed= */ true);
    }

    void finish(Draft draft) {
        if (!draft.detailed) {
            grouped++;
            groupLostOne |= draft.gone;
            groupArrows.addAll(draft.arrows);
        } else if (!draft.text.isEmpty()) {
            loadThisSecond += draft.reasons.size() / REASONS_WORTH_A_STEP;
            add(draft);
        }
    }

    /** Makes a step of the group so far, or of changes that no step has carried yet. */
    void flush(long nanos) {
        if (grouped > 0) {
            Draft group = new Draft("group", nanos, /* detailed= */ true);
            group.text = String.format(Locale.ENGLISH, "%,d events, too fast to show one by one", grouped);
            group.arrows.addAll(groupArrows);
            group.gone = groupLostOne;
            grouped = 0;
            groupLostOne = false;
            groupArrows.clear();
            add(group);
        } else if (picture.hasChanges()) {
            add(new Draft("quiet", nanos, /* detailed= */ true));
        }
    }

    /** Makes what is known before the first step part of the starting picture. */
    void startFromHere() {
        applyToStart(picture.takeChanges());
    }

    long last() {
        return last;
    }

    /** For a page that has the steps up to that number. One that is new, with -1, or too far behind, gets all. */
    Update after(long number) {
        long missing = last - number;
        if (number >= 0 && missing <= steps.size()) {
            List<Step> all = List.copyOf(steps);
            return new Update(null, all.subList(all.size() - (int) missing, all.size()), last, steps.size());
        }
        Step.Changes copy = new Step.Changes(new LinkedHashMap<>(start.boxes()), new LinkedHashMap<>(start.routes()));
        return new Update(copy, List.copyOf(steps), last, steps.size());
    }

    private void add(Draft draft) {
        Lives.Life life = draft.life;
        steps.add(new Step(
                ++last,
                draft.event,
                draft.kind,
                draft.text,
                life == null ? 0 : life.number,
                life == null || draft.message == null ? null : Contents.of(life.name, draft.message),
                draft.arrows,
                draft.reasons,
                draft.outcomes,
                draft.gone,
                picture.takeChanges()));
        partsKept += parts(steps.getLast());
        while (steps.size() > capacity || (steps.size() > 1 && partsKept > (long) capacity * PARTS_PER_STEP)) {
            Step oldest = steps.remove();
            partsKept -= parts(oldest);
            applyToStart(oldest.changes());
        }
    }

    private static int parts(Step step) {
        return step.arrows().size()
                + step.reasons().size()
                + step.changes().boxes().size();
    }

    private void applyToStart(Step.Changes changes) {
        apply(changes.boxes(), start.boxes());
        apply(changes.routes(), start.routes());
    }

    private static <T> void apply(Map<String, @Nullable T> changes, Map<String, @Nullable T> things) {
        changes.forEach((id, thing) -> things.compute(id, (key, old) -> thing));
    }
}
