package workshop.lab.answer;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import workshop.lab.Wait;

/**
 * Shows without luck that two threads can be in a map that is made for one. It holds a thread just before its {@code put}.
 * If another thread reaches the same map meanwhile, no lock keeps the two apart.
 */
public final class SharedMaps {
    /** An answer that does have a lock is held for all of this time. */
    private static final Duration LONGEST_HOLD = Duration.ofSeconds(2);

    private final AtomicReference<@Nullable Map<?, ?>> held = new AtomicReference<>();
    private volatile @Nullable BooleanSupplier due;
    private volatile @Nullable String shared;

    /** Holds the first {@code put} into a plain map at which the condition is true. */
    public void holdAPut(BooleanSupplier condition) {
        due = condition;
    }

    /** The class name of the map in which two threads have met. */
    public Optional<String> shared() {
        return Optional.ofNullable(shared);
    }

    static boolean isPlain(Object map) {
        return map instanceof HashMap || map instanceof TreeMap;
    }

    @SuppressWarnings("ReferenceEquality") // two maps with equal entries are still two maps
    void enter(Map<?, ?> map, boolean isPut) {
        BooleanSupplier condition = due;
        if (held.get() == map) {
            shared = map.getClass().getSimpleName();
        } else if (isPut && condition != null && held.compareAndSet(null, map)) {
            try {
                if (condition.getAsBoolean()) {
                    due = null;
                    Wait.upTo(LONGEST_HOLD, () -> shared != null);
                }
            } finally {
                held.set(null);
            }
        }
    }
}
