package workshop.lab;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Records what was sent, confirmed and applied, and says what was lost, duplicated or reordered. Thread-safe. */
public final class Ledger {
    private static final class Entry {
        int sendOrder = -1;
        boolean confirmed;
        int applied;
    }

    private final Map<String, Entry> entries = new LinkedHashMap<>();
    private final List<String> reordered = new ArrayList<>();
    private final String noun;
    private int sent;
    private int confirmed;
    private int applied;
    private int distinct;
    private int latestApplied = -1;

    /** The noun is what the report calls the messages, in the plural: "tasks", "orders". */
    public Ledger(String noun) {
        this.noun = noun;
    }

    /** "task 1" to "task 20", for {@code ids("task ", 20)}. */
    public static List<String> ids(String prefix, int count) {
        return IntStream.rangeClosed(1, count).mapToObj(n -> prefix + n).toList();
    }

    /** Sending an id again counts once. */
    public synchronized void sent(String id) {
        Entry entry = entry(id);
        if (entry.sendOrder < 0) {
            entry.sendOrder = sent++;
        }
    }

    /** The sender was told that it is safe. Implies {@link #sent}. */
    public synchronized void confirmed(String id) {
        sent(id);
        confirmed += entry(id).confirmed ? 0 : 1;
        entry(id).confirmed = true;
    }

    public void confirmed(Collection<String> ids) {
        ids.forEach(this::confirmed);
    }

    /** Records that the message took effect. Call it again for each repeat. */
    public synchronized void applied(String id) {
        Entry entry = entry(id);
        applied++;
        if (entry.applied++ == 0) {
            distinct++;
            if (entry.sendOrder >= 0 && entry.sendOrder < latestApplied) {
                reordered.add(id);
            }
            latestApplied = Math.max(latestApplied, entry.sendOrder);
        }
    }

    public void applied(Collection<String> ids) {
        ids.forEach(this::applied);
    }

    public synchronized int sentCount() {
        return sent;
    }

    public synchronized int confirmedCount() {
        return confirmed;
    }

    /** Effects, counting repeats. */
    public synchronized int appliedCount() {
        return applied;
    }

    /** Ids that were applied at least once. */
    public synchronized int distinctCount() {
        return distinct;
    }

    /** Sent and never applied. */
    public List<String> lost() {
        return where(entry -> entry.sendOrder >= 0 && entry.applied == 0);
    }

    /** Confirmed and never applied, although the sender was told that it was safe. */
    public List<String> lostAfterConfirm() {
        return where(entry -> entry.confirmed && entry.applied == 0);
    }

    public List<String> duplicated() {
        return where(entry -> entry.applied > 1);
    }

    /** First applied after something that was sent later. */
    public synchronized List<String> reordered() {
        return List.copyOf(reordered);
    }

    /** Applied and never sent. */
    public List<String> unexpected() {
        return where(entry -> entry.sendOrder < 0);
    }

    /** Everything sent was applied exactly once, and nothing else was. */
    public boolean isExact() {
        return where(entry -> entry.sendOrder < 0 || entry.applied != 1).isEmpty();
    }

    /** Such as "Sent 20 tasks. Done: 19. Lost: task 7." It says nothing of order: competing consumers keep none. */
    public synchronized String report() {
        return "Sent " + sent + " " + noun + (confirmed > 0 && confirmed < sent ? "; " + confirmed + " confirmed" : "")
                + ". Done: " + distinct + "."
                + (isExact() ? " None lost, none done twice." : "")
                + listed("Lost", lost()) + listed("Done more than once", duplicated())
                + listed("Never sent", unexpected());
    }

    /** The same, with what came out of order. */
    public synchronized String reportWithOrder() {
        return report() + (reordered.isEmpty() ? " In order." : listed("Out of order", reordered));
    }

    private static String listed(String title, List<String> ids) {
        String rest = ids.size() > 5 ? " and " + (ids.size() - 5) + " more" : "";
        return ids.isEmpty()
                ? ""
                : " " + title + ": " + String.join(", ", ids.subList(0, Math.min(5, ids.size()))) + rest + ".";
    }

    private Entry entry(String id) {
        return entries.computeIfAbsent(id, key -> new Entry());
    }

    private synchronized List<String> where(Predicate<Entry> test) {
        return entries.entrySet().stream()
                .filter(each -> test.test(each.getValue()))
                .map(Map.Entry::getKey)
                .toList();
    }
}
