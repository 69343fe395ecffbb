package workshop.idempotency;

import static workshop.idempotency.Checks.thrownBy;
import static workshop.lab.Require.require;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.BeforeEach;
import workshop.idempotency.Checks.Action;
import workshop.idempotency.PaymentQueue.Fate;
import workshop.idempotency.PaymentQueue.InHand;
import workshop.lab.Crashes;
import workshop.lab.Life;
import workshop.lab.Sandbox;
import workshop.lab.journal.Kind;

/** What must hold for any consumer of payments. The checks of 07.1 and 07.5 add their own store. */
abstract class PaymentRules {
    private static final String NEVER_STORED = "Store a new payment first, and acknowledge it after that.";
    private static final String ONLY_THE_ID = "Only the message id says that two messages are the same payment.";

    Sandbox lab;
    PaymentQueue queue;
    private final List<String> dueIds = new ArrayList<>();
    private final List<String> dueCredits = new ArrayList<>();
    private int payments;

    /** Calls the answer, with a store that works. */
    abstract void handle(InHand hand) throws Exception;

    /** All that has been booked, oldest first, in the words of {@link #credit}. */
    abstract List<String> credits() throws Exception;

    static String credit(String account, long cents) {
        return cents + " cents for " + account;
    }

    @BeforeEach
    void declare(Sandbox lab) throws Exception {
        this.lab = lab;
        queue = new PaymentQueue(lab);
    }

    /** Returns the life that it has started last. */
    Life tellsRepeatsFromNewPayments() throws Exception {
        Life before = new Life(lab);
        Payment first = newPayment();
        book(queue.deliver(before, first));
        expectOnce(first, NEVER_STORED, "Nothing went wrong, so store it once.");

        before.crash("and starts again");
        Life life = new Life(lab);
        booksNew(
                life,
                newPayment(),
                "The consumer had restarted, and took a new payment for a repeat. " + ONLY_THE_ID + "\n"
                        + "Delivery tags start again at 1 on each channel, and so does a counter in memory.");
        book(queue.deliver(life, first));
        expectOnce(
                first,
                "",
                "It was sent again after the consumer's restart, by another route, and the copy looked new.\n"
                        + "A repeat is known by its message id alone, and only the store outlives a restart.");
        booksNew(
                life,
                new Payment("same-again", first.account(), first.cents()),
                "A customer paid the same amount again, and that was taken for a repeat. " + ONLY_THE_ID);
        booksNew(life, new Payment("free", first.account(), 0), "A payment of 0 cents is a payment too.");
        booksNew(
                life,
                new Payment("largest", "account-".repeat(8), 123_456_789_012_345_679L),
                "The largest account name and amount are good too.");
        for (String id : Checks.LOOK_ALIKE_IDS) {
            booksNew(
                    life,
                    new Payment(id, "account-1", 100),
                    "It was taken for an earlier payment with a similar id. Use the whole id, exactly as it is.");
        }
        return life;
    }

    /** An earlier delivery on the same channel is still open, as when it waits for its next try. */
    void settlesOnlyItsOwn(Life life) throws Exception {
        Payment payment = newPayment();
        for (int copy = 1; copy <= 2; copy++) {
            behindAnOpenDelivery(life, () -> {
                book(queue.deliver(life, payment));
                expectOnce(payment, NEVER_STORED, "The producer sent it twice. " + ONLY_THE_ID);
            });
        }
    }

    void behindAnOpenDelivery(Life life, Action later) throws Exception {
        Payment payment = newPayment();
        InHand earlier = queue.deliver(life, payment);
        later.run();
        require(
                queue.fateOf(earlier) == Fate.OPEN,
                "\"%s\" was still waiting for its turn, and was settled together with a later delivery.%n"
                        + "With multiple set to true, an ack or a nack covers every earlier delivery on the channel.",
                payment.id());
        book(earlier);
        expectOnce(payment, "It was handled after a later delivery. " + ONLY_THE_ID, ONLY_THE_ID);
    }

    void survivesCrashes() throws Exception {
        Crashes.atEveryMomentAndInTheRecovery(lab, crashes -> {
            Payment payment = newPayment();
            queue.send(payment.id(), payment.body(""));
            AtomicBoolean cameAgain = new AtomicBoolean();
            crashes.run(life -> {
                cameAgain.set(queue.hasUnsettled());
                if (cameAgain.get()) {
                    book(queue.take(life));
                }
            });
            expectOnce(
                    payment,
                    cameAgain.get()
                            ? "The consumer crashed before the payment was stored, and then took the redelivery for a repeat.\n"
                                    + "A redelivery proves nothing. Only a marker does, if it is stored together with the payment."
                            : "The ack came first, and the consumer crashed before the payment was stored.\n"
                                    + "RabbitMQ forgets what is acknowledged, so the ack must come last.",
                    "The consumer crashed after the payment was stored, and the redelivery looked new.\n"
                            + "Every copy needs the same marker, and it must be stored together with the payment.");
        });
    }

    /** After a call during which the store failed, and given what it threw. The caller tries again if it may. */
    void recovers(InHand hand, Payment payment, Exception thrown) throws Exception {
        Fate fate = queue.fateOf(hand);
        require(
                fate != Fate.PARKED,
                "The store failed, and \"%s\" was rejected.%n"
                        + "That is no fault of the message, and an outage would park them all. Let the exception out.",
                payment.id());
        if (fate == Fate.ACKED) {
            require(
                    thrown == null,
                    "The store failed, and \"%s\" was acknowledged although handle threw.%n"
                            + "The caller tries it again, but RabbitMQ has forgotten it. Acknowledge only once it is stored.",
                    payment.id());
            expectOnce(
                    payment,
                    "The store had failed. A failure is not a repeat, and neither is the next try after it.\n"
                            + "Let the exception out, and keep no marker in memory.",
                    "The store failed after it had the payment, and the next try looked new.");
            return;
        }
        require(
                thrown != null,
                "The store failed on \"%s\", and handle returned as if all were well.%n"
                        + "Nobody will try that delivery again. Let the exception out.",
                payment.id());
        lab.journal().note(payment.id(), "the store works again, and the caller tries again");
        book(hand);
        expectOnce(
                payment,
                "The store failed, and the next try was taken for a repeat.\n"
                        + "A marker may count only if it is stored together with the payment.",
                "The store failed after it had the payment, and the next try looked new.\n"
                        + "Every try needs the same marker, and it must be stored together with the payment.");
    }

    /** After a call during which the store threw an unchecked exception. It may do anything but ack what is not booked. */
    void expectNoAckForABug(InHand hand, Payment payment) throws Exception {
        if (!lab.journal()
                .events(Kind.ACK.and(ack -> hand.event().equals(ack.answers())))
                .isEmpty()) {
            expectOnce(payment, "The store threw an IllegalStateException, and that is no repeat. Let it out.", "");
        }
    }

    /** The store works, so the answer must return, and must have acknowledged the payment. */
    void book(InHand hand) throws Exception {
        Exception thrown = thrownBy(() -> handle(hand));
        require(
                thrown == null,
                "\"%s\" is %s and the store works, yet handle threw %s",
                hand.name(),
                kindOf(hand),
                thrown);
        expectAcked(hand);
    }

    void expectAcked(InHand hand) {
        Fate fate = queue.fateOf(hand);
        require(
                fate != Fate.OPEN,
                "\"%s\" was not acknowledged, so RabbitMQ will deliver it again.%n"
                        + "Acknowledge a payment once it is stored, and acknowledge a repeat too.",
                hand.name());
        require(
                fate == Fate.ACKED,
                "\"%s\" is %s, yet it was rejected, and is now parked.%nAcknowledge it, as nothing is wrong with it.",
                hand.name(),
                kindOf(hand));
    }

    /** Looks at all that is booked, so that a change to another payment shows too. */
    void expectOnce(Payment payment, String whyLost, String whyTwice) throws Exception {
        if (!dueIds.contains(payment.id())) {
            dueIds.add(payment.id());
            dueCredits.add(credit(payment.account(), payment.cents()));
        }
        List<String> credits = credits();
        require(
                credits.size() >= dueIds.size(),
                "\"%s\" was acknowledged, but is not booked.%n%s",
                payment.id(),
                whyLost);
        require(credits.size() <= dueIds.size(), "\"%s\" was booked twice.%n%s", payment.id(), whyTwice);
        require(
                credits.equals(dueCredits),
                "\"%s\" is %s. It was booked as %s.%nBook each payment as it is, and leave the others alone.",
                payment.id(),
                credit(payment.account(), payment.cents()),
                credits.get(credits.size() - 1));
    }

    /** For a message that is bad, and must have no effect. */
    void expectNothingBooked(InHand hand) throws Exception {
        require(credits().equals(dueCredits), "\"%s\" is no good payment, yet it was booked.%nReject it.", hand.name());
    }

    /** The quotes break SQL that is put together from text. The account is not ASCII, and the amount is no int. */
    Payment newPayment() {
        payments++;
        return new Payment("o'hara-" + payments, "Zoë-O'Hara", 5_000_000_000L + payments);
    }

    List<String> bookedIds() {
        return dueIds;
    }

    private String kindOf(InHand hand) {
        return dueIds.contains(hand.name()) ? "a repeat" : "a good payment";
    }

    private void booksNew(Life life, Payment payment, String whyLost) throws Exception {
        book(queue.deliver(life, payment));
        expectOnce(payment, whyLost, "Nothing went wrong, so store it once.");
    }
}
