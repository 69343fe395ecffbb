package workshop.idempotency;

import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;
import static workshop.idempotency.Checks.thrownBy;
import static workshop.lab.Require.require;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.opentest4j.AssertionFailedError;
import redis.clients.jedis.RedisClient;
import workshop.idempotency.Checks.Downtime;
import workshop.idempotency.Checks.Moment;
import workshop.idempotency.WatchedRedis.Hook;
import workshop.idempotency.exercise.Wallet;
import workshop.lab.Crashes;
import workshop.lab.ExerciseCheck;
import workshop.lab.Life;
import workshop.lab.Sandbox;

/** Tries repeats and similar ids. Then a crash, a rival consumer and a lost connection, at each request to Redis. */
@ExerciseCheck
class WalletCheck {
    /** For one call with a Redis that works. The starter's comment states it. */
    private static final Duration LIMIT = Duration.ofSeconds(10);

    private static final String WITH_THE_CREDIT = "A marker may count only if it is written with the credit.";

    private Sandbox lab;
    private WatchedRedis redis;
    private WalletAccounts accounts;
    private Life life;

    interface Answer {
        void credit(RedisClient redis, Payment payment) throws Exception;
    }

    Class<?> answer() {
        return Wallet.class;
    }

    @Test
    void creditsEachPaymentOnce(Sandbox lab) throws Exception {
        this.lab = lab;
        redis = new WatchedRedis(lab);
        accounts = new WalletAccounts(redis.unwatched);
        life = new Life(lab);

        tellsRepeatsFromNewPayments();
        addsExactly();
        Crashes.atEveryMomentAndInTheRecovery(lab, this::survives);
        Checks.atEachMoment(chosen -> races(chosen, /* samePayment= */ true));
        Checks.atEachMoment(chosen -> races(chosen, /* samePayment= */ false));
        Checks.atEachMoment(this::losesItsConnection);
        staysDown();
        isRefused("the consumer loses its permission to change the balances", refuses -> redis.allowHashes(!refuses));
        isRefused("the account's balance is not a number", refuses -> accounts.freeze(refuses, "frozen"));
        isRefused("the account's balance would overflow", refuses -> accounts.freeze(refuses, "" + Long.MAX_VALUE));
    }

    private void tellsRepeatsFromNewPayments() throws Exception {
        Payment first = accounts.startAfresh();
        credit(life, first);
        accounts.expectOnce(first, "Nothing went wrong, so credit it.", "Nothing went wrong, so credit it once.");
        accounts.expectMarkersToExpire(first);
        List<String> earlier = accounts.markers();
        Payment second = new Payment("same-again", first.account(), first.cents());
        credit(life, second);
        accounts.expectOnce(second, "A customer paid the same amount again. Add each payment to the balance.", "");
        accounts.expectANewMarker(second, earlier);
        for (String id : Checks.LOOK_ALIKE_IDS) {
            Payment payment = new Payment(id, "account-1", 100);
            credit(life, payment);
            accounts.expectOnce(
                    payment, "It was taken for a payment with a similar id. Use the whole id, as it is.", "");
        }
        credit(life, first);
        accounts.expectOnce(first, "", "It came again after other payments, and looked new. Keep a marker for each.");
    }

    /** Lua's numbers are doubles, which are exact only up to about 16 digits. A payment may have 18. */
    private void addsExactly() {
        String account = accounts.startAfresh().account();
        for (long cents : List.of(0L, 12_345_678_901_234_567L, 123_456_789_012_345_679L, 3L)) {
            Payment payment = new Payment(cents + "-cents", account, cents);
            credit(life, payment);
            accounts.expectOnce(payment, "", "");
        }
    }

    private void survives(Crashes crashes) throws Exception {
        Payment payment = accounts.startAfresh();
        Life survivor = crashes.run(consumer -> {
            credit(consumer, payment, command -> consumer.step("before it sends " + command));
            consumer.step("before the ack");
        });
        accounts.expectOnce(
                payment,
                "A consumer crashed between two requests to Redis, and the redelivery was taken for a repeat.\n"
                        + "The claim outlived the crash, and the credit never came.",
                "A consumer crashed after the credit and left no marker in Redis, so the redelivery was credited too.");
        credit(survivor, payment);
        accounts.expectOnce(payment, "", "It came once more after the recovery, and its marker was gone.");
        accounts.expectMarkersToExpire(payment);
    }

    private void races(Moment chosen, boolean samePayment) throws Exception {
        Payment mine = accounts.startAfresh();
        Payment rivals = samePayment ? mine : new Payment("rival", mine.account(), 7);
        Exception thrown = thrownBy(() -> call(life, mine, command -> {
            if (chosen.isNow()) {
                lab.journal().note(mine.id(), "a second consumer gets in, with \"" + rivals.id() + "\"");
                credit(new Life(lab), rivals);
                accounts.expectAlso(rivals);
                lab.journal().note(mine.id(), "the first consumer goes on");
            }
        }));
        if (thrown != null) {
            credit(life, mine); // there was no ack, so it is delivered again
        }
        accounts.expectOnce(
                mine,
                "A second consumer credited the same account between two requests, and one credit was lost.",
                "A second consumer got in between two requests of the first. The look-up must be in the same step.");
    }

    private void losesItsConnection(Moment chosen) throws Exception {
        Payment payment = accounts.startAfresh();
        Hook breaking = new Hook() {
            @Override
            public void beforeRequest(String command) throws IOException {
                breakIf(chosen.isNow(), payment, "before " + command + " reaches Redis");
            }

            @Override
            public void beforeReply(String command) throws IOException {
                breakIf(chosen.isNow(), payment, "after Redis has run " + command);
            }
        };
        Exception thrown = thrownBy(() -> call(life, payment, breaking));
        expectAfterFailure(payment, thrown, "The connection to Redis broke", WITH_THE_CREDIT);
    }

    private void staysDown() throws Exception {
        Payment payment = accounts.startAfresh();
        Exception thrown = Checks.throughAnOutage(
                downtime -> call(life, payment, command -> breakIf(downtime.refuses(), payment, "as Redis is down")),
                () -> true);
        lab.journal().note(payment.id(), "Redis restarts, and forgets the scripts that were loaded");
        redis.unwatched.scriptFlush();
        expectAfterFailure(payment, thrown, "Redis was down", WITH_THE_CREDIT);
    }

    /** A fault that fails the credit, and not the marker. */
    private void isRefused(String reason, Consumer<Boolean> setFault) throws Exception {
        Payment payment = accounts.startAfresh();
        lab.journal().note(payment.id(), reason);
        Downtime downtime = new Downtime();
        Exception thrown = thrownBy(() -> call(life, payment, command -> setFault.accept(downtime.refuses())));
        setFault.accept(false);
        expectAfterFailure(
                payment,
                thrown,
                "Redis refused the credit",
                "A script that fails undoes nothing. Put the credit before the marker, or delete the marker again.");
    }

    private void expectAfterFailure(Payment payment, Exception thrown, String failure, String advice) {
        String whyTwice =
                failure + ", and the next try was credited too. The first had worked, so its marker must stay.";
        if (thrown == null) {
            accounts.expectOnce(
                    payment,
                    failure + ", yet credit returned, so it was acked. Let the exception out, or throw one.",
                    whyTwice);
        }
        lab.journal().note(payment.id(), "Redis works again, and the payment comes again");
        credit(life, payment);
        accounts.expectOnce(payment, failure + ", and the next try was taken for a repeat.\n" + advice, whyTwice);
    }

    private void breakIf(boolean now, Payment payment, String moment) throws IOException {
        if (now) {
            lab.journal().note(payment.id(), "the connection breaks " + moment);
            throw new IOException("the connection is broken");
        }
    }

    private void credit(Life consumer, Payment payment) {
        credit(consumer, payment, Hook.NONE);
    }

    /** Redis works, so the answer must return. */
    private void credit(Life consumer, Payment payment, Hook hook) {
        try {
            Exception thrown = assertTimeoutPreemptively(LIMIT, () -> thrownBy(() -> call(consumer, payment, hook)));
            require(thrown == null, "Redis works, yet for \"%s\" credit threw %s", payment.id(), thrown);
        } catch (AssertionFailedError timeIsUp) {
            throw new AssertionError(
                    "credit did not return for \"%s\" within %d seconds.%nIt must not wait for another consumer: that one may be dead."
                            .formatted(payment.id(), LIMIT.toSeconds()),
                    timeIsUp);
        }
    }

    private void call(Life consumer, Payment payment, Hook hook) throws Exception {
        consumer.load(Answer.class, answer()).credit(redis.client(payment.id(), hook), payment);
        lab.journal().note(payment.id(), "credit returns");
    }
}
