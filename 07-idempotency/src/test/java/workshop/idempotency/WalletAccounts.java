package workshop.idempotency;

import static workshop.lab.Require.require;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import redis.clients.jedis.Jedis;

/** What Redis must hold in exercise 07.2: the right balances, and markers that last for the window. */
final class WalletAccounts {
    private static final long WINDOW = Store.WINDOW.toSeconds();
    private static final long HOUR = 3_600;
    /** The quote breaks a script that is put together from text. */
    private static final String ACCOUNT = "Zoë-O'Hara";

    private static final long OPENING_BALANCE = 250;

    private final Jedis redis;
    private final Set<Payment> due = new HashSet<>();
    private int rounds;
    private boolean frozen;

    WalletAccounts(Jedis redis) {
        this.redis = redis;
    }

    /** Leaves nothing in Redis but one balance. Returns a new payment to that account, too large for an int. */
    Payment startAfresh() {
        redis.flushAll();
        redis.hset(RedisConsumer.BALANCES, ACCOUNT, Long.toString(OPENING_BALANCE));
        due.clear();
        return new Payment("o'hara-" + ++rounds, ACCOUNT, 5_000_000_001L);
    }

    /** While an account is frozen, it has the given balance, to which Redis refuses to add. */
    void freeze(boolean wanted, String balance) {
        if (wanted != frozen) {
            frozen = wanted;
            redis.hset(RedisConsumer.BALANCES, ACCOUNT, frozen ? balance : Long.toString(OPENING_BALANCE));
        }
    }

    void expectAlso(Payment payment) {
        due.add(payment);
    }

    void expectOnce(Payment payment, String whyLost, String whyTwice) {
        due.add(payment);
        Map<String, Long> sums = new HashMap<>(Map.of(ACCOUNT, OPENING_BALANCE));
        due.forEach(each -> sums.merge(each.account(), each.cents(), Long::sum));
        Map<String, String> balances = redis.hgetAll(RedisConsumer.BALANCES);
        long right = sums.get(payment.account());
        String text = balances.getOrDefault(payment.account(), "0");
        require(
                text.matches("-?\\d{1,18}"),
                "After \"%s\" the balance is %s.%nKeep it in whole cents.",
                payment.id(),
                text);
        long found = Long.parseLong(text);
        String why = "Add the payment's cents to what the account has already, exactly.\n"
                + "An int cuts a large amount short, and a number in Lua rounds it. Pass it to HINCRBY as text.";
        if (found > right && payment.cents() > 0 && (found - right) % payment.cents() == 0) {
            why = whyTwice.isEmpty() ? "It was credited twice." : whyTwice;
        } else if (!whyLost.isEmpty() && due.stream().anyMatch(each -> found == right - each.cents())) {
            why = whyLost;
        }
        require(
                found == right,
                "After \"%s\" the balance is %d, and should be %d.%n%s",
                payment.id(),
                found,
                right,
                why);
        require(
                balances.keySet().equals(sums.keySet()) && redis.ttl(RedisConsumer.BALANCES) < 0,
                "After \"%s\" the hash of balances holds more than accounts, or it expires.%n"
                        + "Give each marker a key of its own, and let only that key expire.",
                payment.id());
    }

    void expectMarkersToExpire(Payment payment) {
        for (String key : markers()) {
            long left = redis.ttl(key);
            require(
                    left > WINDOW - HOUR && left < 10 * WINDOW,
                    "The marker of \"%s\" %s.%n"
                            + "It must last for Store.WINDOW, to stop a late repeat, and then expire, or Redis fills up.",
                    payment.id(),
                    left < 0 ? "never expires" : "expires in " + left + " seconds");
        }
    }

    void expectANewMarker(Payment payment, List<String> earlier) {
        require(
                !earlier.containsAll(markers()),
                "\"%s\" has no marker with a key of its own.%n"
                        + "Markers that share a key expire together: some too early, or none while payments keep coming.",
                payment.id());
    }

    List<String> markers() {
        return redis.keys("*").stream()
                .filter(key -> !key.equals(RedisConsumer.BALANCES))
                .toList();
    }
}
