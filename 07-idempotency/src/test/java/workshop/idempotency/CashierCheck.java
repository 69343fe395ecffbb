package workshop.idempotency;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.temporal.ChronoUnit.DAYS;
import static java.time.temporal.ChronoUnit.HOURS;
import static java.time.temporal.ChronoUnit.MILLIS;
import static java.time.temporal.ChronoUnit.MINUTES;
import static java.time.temporal.ChronoUnit.SECONDS;
import static java.time.temporal.ChronoUnit.WEEKS;
import static workshop.idempotency.Checks.thrownBy;
import static workshop.lab.Require.require;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Delivery;
import java.io.IOException;
import java.time.Year;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import workshop.idempotency.Checks.Attempt;
import workshop.idempotency.PaymentQueue.Fate;
import workshop.idempotency.PaymentQueue.InHand;
import workshop.idempotency.Store.Result;
import workshop.idempotency.exercise.Cashier;
import workshop.idempotency.payments.SqlConsumer;
import workshop.lab.ExerciseCheck;
import workshop.lab.Life;
import workshop.lab.answer.Failure;

/** Tries repeats, a restart and similar ids. Then a crash at each moment, an outage of the store, and bad messages. */
@ExerciseCheck
class CashierCheck extends PaymentRules {
    /** Four digits or more, which are not part of a hexadecimal hash. */
    private static final Pattern NUMBER = Pattern.compile("(?<!\\p{XDigit})\\d{4,}(?!\\p{XDigit})");

    private final List<String> credits = new CopyOnWriteArrayList<>();
    private Store store;

    interface Answer {
        void handle(Channel channel, Delivery delivery, Store store) throws Exception;
    }

    Class<?> answer() {
        return Cashier.class;
    }

    @Test
    void booksEachPaymentOnce() throws Exception {
        store = lab.closeLater(new SqlConsumer(Database.at("jdbc:sqlite::memory:"), Store.WINDOW));

        Life life = tellsRepeatsFromNewPayments();
        settlesOnlyItsOwn(life);
        survivesCrashes();
        outlastsAnOutage(life);
        behindAnOpenDelivery(life, () -> parksWhatTheStoreRefuses(life));
        parksWhatTheStoreRefuses(life); // its repeat has no marker, and is refused too
        behindAnOpenDelivery(life, () -> keepsWhatIsNoPayment(life, "garbled", "lots of money"));
        keepsWhatIsNoPayment(life, null, "nameless 100");
        keepsWhatIsNoPayment(life, "", "blank 100");
        meetsABug(life);
    }

    private void parksWhatTheStoreRefuses(Life life) throws Exception {
        store.apply(List.of(new Payment("savings", "full", Long.MAX_VALUE)));
        InHand hand = queue.deliver(life, new Payment("one-too-many", "full", 1));
        Exception thrown = thrownBy(() -> handle(hand));
        require(
                queue.fateOf(hand) == Fate.PARKED && thrown == null,
                "The store refused \"%s\", and %s.%nKeep rejecting such a payment, so that it is parked for a person.",
                hand.name(),
                thrown != null ? "handle threw " + thrown : "it was not rejected");
    }

    /** The starter throws for it, and leaves it to the caller. To park it is right too. */
    private void keepsWhatIsNoPayment(Life life, String id, String body) throws Exception {
        int before = credits.size();
        InHand hand = queue.deliver(life, id, body.getBytes(UTF_8));
        Exception thrown = thrownBy(() -> handle(hand));
        require(
                (id != null && !id.isEmpty()) || credits.size() == before,
                "\"%s\" has no message id, yet it was booked.%n"
                        + "A key that you make up cannot tell a repeat from a new payment. Reject such a message.",
                body);
        Fate fate = queue.fateOf(hand);
        require(
                fate == Fate.PARKED || (fate == Fate.OPEN && thrown != null),
                "Payment.from refuses \"%s\". It was %s.%nReject it without requeue, so that it is parked for a person.",
                hand.name(),
                fate == Fate.ACKED ? "acknowledged, so it is gone" : "left open, and nobody was told");
        queue.discard(hand);
    }

    private void meetsABug(Life life) throws Exception {
        Payment payment = newPayment();
        InHand hand = queue.deliver(life, payment);
        AtomicBoolean first = new AtomicBoolean(true);
        Exception unused = thrownBy(() -> handle(hand, batch -> {
            if (first.getAndSet(false)) {
                Failure.ILLEGAL_STATE.raise();
            }
            return apply(hand, batch);
        }));
        expectNoAckForABug(hand, payment);
    }

    private void outlastsAnOutage(Life life) throws Exception {
        Payment payment = newPayment();
        InHand hand = queue.deliver(life, payment);
        Attempt attempt = downtime -> handle(hand, batch -> {
            if (downtime.refuses()) {
                lab.journal().note(hand.name(), "the store is unavailable");
                throw new Store.Unavailable(new IOException("the store is down"));
            }
            return apply(hand, batch);
        });
        recovers(hand, payment, Checks.throughAnOutage(attempt, () -> queue.fateOf(hand) == Fate.OPEN));
    }

    @Override
    void handle(InHand hand) throws Exception {
        handle(hand, batch -> apply(hand, batch));
    }

    @Override
    List<String> credits() {
        return credits;
    }

    private void handle(InHand hand, Store given) throws Exception {
        hand.life().load(Answer.class, answer()).handle(hand.channel(), hand.delivery(), given);
    }

    private List<Result> apply(InHand hand, List<Payment> batch) throws Store.Unavailable {
        hand.life().step("before the store has the payment");
        List<Result> results = store.apply(batch);
        for (int i = 0; i < batch.size(); i++) {
            Payment payment = batch.get(i);
            lab.journal().note(hand.name(), "the store gets the key \"" + payment.id() + "\": " + results.get(i));
            if (credits.isEmpty()) {
                expectNoTimeIn(payment.id(), hand.name());
            }
            if (results.get(i) == Result.APPLIED) {
                credits.add(credit(payment.account(), payment.cents()));
            }
        }
        hand.life().step("after the store has the payment");
        return results;
    }

    /** The check cannot wait a day for a repeat, so it looks for the time in what the answer adds to the id. */
    private static void expectNoTimeIn(String key, String id) {
        require(
                !key.contains(id)
                        || NUMBER.matcher(key.replace(id, " ")).results().noneMatch(number -> isNow(number.group())),
                "The key \"%s\" holds the current date or time, so a copy that comes later would be booked again.%n"
                        + "Every copy needs the same key. The store forgets old keys by itself.",
                key);
    }

    /** Whether it starts with this year, or counts the time since 1970 in a usual unit. */
    private static boolean isNow(String number) {
        long now = System.currentTimeMillis();
        return number.startsWith(Year.now(ZoneOffset.UTC).toString())
                || Stream.of(MILLIS, SECONDS, MINUTES, HOURS, DAYS, WEEKS)
                        .map(unit ->
                                Double.parseDouble(number) * unit.getDuration().toMillis())
                        .anyMatch(time -> Math.abs(now - time) <= Store.WINDOW.toMillis());
    }
}
