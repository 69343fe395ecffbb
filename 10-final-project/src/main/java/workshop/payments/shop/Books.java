package workshop.payments.shop;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The provider's record of each request and each charge. It is the truth about what was paid. Thread-safe. */
public final class Books {
    private final Map<String, List<Entry>> byOrder = new HashMap<>();
    private final Map<String, List<Reaction>> plans = new HashMap<>();
    private final Map<String, Entry> chargeByKey = new HashMap<>();
    private final Set<String> keysInProgress = new HashSet<>();
    private int charges;

    /** Sets how the provider will treat that order. Any other order is simply charged. */
    public synchronized void expect(Purchase order) {
        plans.putIfAbsent(order.id(), new ArrayList<>(order.luck().reactions()));
    }

    /** Each request for that order, oldest first. */
    public synchronized List<Entry> tries(String orderId) {
        return List.copyOf(byOrder.getOrDefault(orderId, List.of()));
    }

    /** The ids of the charges for that order. There should be one at most. */
    public List<String> charges(String orderId) {
        return tries(orderId).stream().filter(Entry::charged).map(Entry::result).toList();
    }

    /** Decides and records. If the status is 201, the key is in progress until {@link #finish}. */
    synchronized Entry enter(Request request, @Nullable String key) {
        Entry entry = decide(request, key);
        byOrder.computeIfAbsent(request.orderId(), id -> new ArrayList<>()).add(entry);
        if (key != null && entry.status() == 201) {
            chargeByKey.putIfAbsent(key, entry);
            keysInProgress.add(key);
        }
        return entry;
    }

    synchronized void finish(@Nullable String key) {
        keysInProgress.remove(key);
    }

    private Entry decide(Request request, @Nullable String key) {
        long now = System.nanoTime();
        Entry earlier = key == null ? null : chargeByKey.get(key);
        if (!request.error().isEmpty()) {
            return new Entry(request, now, null, 400, request.error(), /* charged= */ false);
        } else if (earlier != null && !earlier.request().equals(request)) {
            return new Entry(request, now, null, 422, "key_reused", /* charged= */ false);
        }
        Reaction reaction = keysInProgress.contains(key) ? Reaction.BUSY : nextReaction(request.orderId());
        if (!reaction.charges()) {
            return new Entry(request, now, reaction, reaction.status, reaction.error, /* charged= */ false);
        }
        String chargeId = earlier == null ? "ch_" + (1_000 + ++charges) : earlier.result();
        return new Entry(request, now, reaction, 201, chargeId, /* charged= */ earlier == null);
    }

    private Reaction nextReaction(String orderId) {
        List<Reaction> plan = plans.getOrDefault(orderId, List.of(Reaction.CHARGE));
        return plan.size() > 1 ? plan.remove(0) : plan.get(0);
    }
}
