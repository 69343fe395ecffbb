package workshop.payments.trial;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import workshop.payments.shop.Books;
import workshop.payments.shop.Entry;
import workshop.payments.shop.Purchase;
import workshop.payments.shop.Reaction;

/** What has become of one order so far. */
final class Fate {
    private static final long NEVER = Long.MAX_VALUE;

    final Purchase order;
    private final Books books;

    final AtomicInteger timesPlaced = new AtomicInteger();
    final AtomicInteger deliveries = new AtomicInteger();

    /** Acks, and rejects without requeue. */
    final AtomicInteger settled = new AtomicInteger();

    // The times are those of System.nanoTime.
    volatile long placedAt = NEVER;
    volatile long receiptAt = NEVER;
    volatile boolean parked;

    Fate(Purchase order, Books books) {
        this.order = order;
        this.books = books;
    }

    List<Entry> tries() {
        return books.tries(order.id());
    }

    /** From each request to the next, in milliseconds. */
    List<Long> waits() {
        List<Entry> tries = tries();
        return IntStream.range(1, tries.size())
                .mapToObj(i -> NANOSECONDS.toMillis(
                        tries.get(i).nanos() - tries.get(i - 1).nanos()))
                .toList();
    }

    List<String> charges() {
        return books.charges(order.id());
    }

    boolean hasReceipt() {
        return receiptAt != NEVER;
    }

    boolean hasOutcome() {
        return hasReceipt() || parked;
    }

    /** It has its outcome, and the service has acked or rejected it as often as the shop has placed it. */
    boolean isDone() {
        return hasOutcome() && settled.get() >= timesPlaced.get();
    }

    /** Why it is not done, as far as one can see from outside. */
    String whatIsMissing() {
        List<Entry> tries = tries();
        String missing = order + (order.luck().canBePaid() ? " has no receipt" : " is not parked");
        if (hasOutcome()) {
            return order + " has its outcome, but the service never acks it.";
        } else if (deliveries.get() == 0) {
            return missing + ": the service never took it. Does it still consume, and has it acked the orders before?";
        } else if (!tries.isEmpty() && tries.get(tries.size() - 1).reaction() == Reaction.CHARGE_AND_FALL_SILENT) {
            return missing + ": the provider's answer never comes. A call needs a time limit, and then another try.";
        }
        return missing
                + (settled.get() == 0
                        ? ", and the service has not acked it."
                        : ", although the service has acked or rejected it. Where did it go?");
    }

    /** The cause of a failure, with what the provider knows. */
    String withBooks(String cause) {
        int tries = tries().size();
        return "%s\nThe provider's books for %s: %d %s, %s."
                .formatted(
                        cause,
                        order,
                        tries,
                        tries == 1 ? "request" : "requests",
                        charges().isEmpty() ? "no charge" : "charged as " + String.join(" and ", charges()));
    }
}
