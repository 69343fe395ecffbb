package workshop.idempotency;

import static java.nio.charset.StandardCharsets.UTF_8;
import static workshop.idempotency.Checks.thrownBy;
import static workshop.lab.Require.require;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Delivery;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import workshop.idempotency.Checks.Attempt;
import workshop.idempotency.Checks.Moment;
import workshop.idempotency.PaymentQueue.Fate;
import workshop.idempotency.PaymentQueue.InHand;
import workshop.idempotency.WatchedDatabase.Hook;
import workshop.idempotency.WatchedDatabase.Race;
import workshop.idempotency.exercise.Bookkeeper;
import workshop.idempotency.sql.Table;
import workshop.lab.ExerciseCheck;
import workshop.lab.Life;
import workshop.lab.answer.Failure;

/** Tries repeats and bad messages. Then a failure, a rival bookkeeper and a crash, at each statement and each commit. */
@ExerciseCheck
class BookkeeperCheck extends PaymentRules {
    private static final List<Table> TABLES = List.of(
            new Table("entries", "CREATE TABLE entries (account TEXT NOT NULL, cents BIGINT NOT NULL)"),
            new Table("booked", "CREATE TABLE booked (id TEXT PRIMARY KEY)"));

    private WatchedDatabase books;

    interface Answer {
        void handle(Channel channel, Delivery delivery, Database database) throws Exception;
    }

    Class<?> answer() {
        return Bookkeeper.class;
    }

    @Test
    void booksEachPaymentOnce() throws Exception {
        books = new WatchedDatabase(lab, TABLES);

        Life life = tellsRepeatsFromNewPayments();
        settlesOnlyItsOwn(life);
        behindAnOpenDelivery(life, () -> parks(life, "garbled", "lots of money"));
        behindAnOpenDelivery(life, () -> parks(life, null, "nameless 100"));
        parks(life, " ", "blank 100");
        parks(life, "refund", "account-1 -100");
        for (SQLException failure : WatchedDatabase.failures()) {
            Checks.atEachMoment(chosen -> failsOnce(life, chosen, failure));
        }
        staysDown(life);
        Life rival = new Life(lab);
        Checks.atEachMoment(chosen -> races(life, rival, chosen));
        survivesCrashes();
        sharesItsMarkers();
        keepsOldMarkers(life);
        meetsARefusedEntry(life);
        meetsABug(life);
    }

    private void sharesItsMarkers() throws SQLException {
        require(
                books.column("SELECT id FROM booked").containsAll(bookedIds()),
                "The table booked does not hold the id of each payment, so another bookkeeper would book them again.%n"
                        + "They share only the database, so keep each message id there, as it is.");
    }

    /** The books are years old. */
    private void keepsOldMarkers(Life life) throws Exception {
        books.unwatched()
                .transaction(
                        sql -> Database.update(
                                sql,
                                "WITH RECURSIVE old (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM old WHERE n < 101000) INSERT INTO booked SELECT 1000000 + n FROM old"));
        int markers =
                Integer.parseInt(books.column("SELECT count(*) FROM booked").get(0));
        Payment payment = newPayment();
        book(queue.deliver(life, payment));
        expectOnce(payment, "", "");
        require(
                Integer.parseInt(books.column("SELECT count(*) FROM booked").get(0)) > markers,
                "The table booked had %d ids, and handle deleted some. A late repeat would be booked again.",
                markers);
    }

    /** Not every broken constraint means a repeat. */
    private void meetsARefusedEntry(Life life) throws Exception {
        Payment payment = newPayment();
        InHand hand = queue.deliver(life, payment);
        lab.journal().note(payment.id(), "a constraint on the table entries refuses new rows for a while");
        recovers(hand, payment, books.thrownWhileRefusing("entries", () -> handle(hand)));
    }

    private void meetsABug(Life life) throws Exception {
        Payment payment = newPayment();
        InHand hand = queue.deliver(life, payment);
        AtomicBoolean first = new AtomicBoolean(true);
        Exception unused = thrownBy(() -> handle(hand, moment -> {
            if (first.getAndSet(false)) {
                Failure.ILLEGAL_STATE.raise();
            }
        }));
        expectNoAckForABug(hand, payment);
    }

    private void parks(Life life, String id, String body) throws Exception {
        InHand hand = queue.deliver(life, id, body.getBytes(UTF_8));
        Exception thrown = thrownBy(() -> handle(hand));
        require(
                thrown == null,
                "Payment.from refuses \"%s\", and handle threw %s%nThat stops the consumer each time. Reject the message.",
                body,
                thrown);
        Fate fate = queue.fateOf(hand);
        require(
                fate == Fate.PARKED,
                "Payment.from refuses \"%s\". It was %s.%nReject it without requeue, so that it is parked for a person.",
                body,
                fate == Fate.ACKED ? "acknowledged, so it is gone" : "left open, and will come again for ever");
        expectNothingBooked(hand);
    }

    private void failsOnce(Life life, Moment chosen, SQLException failure) throws Exception {
        Payment payment = newPayment();
        InHand hand = queue.deliver(life, payment);
        Exception thrown = thrownBy(() -> handle(hand, books.failing(chosen, payment.id(), failure)));
        require(
                thrown == null || thrown instanceof SQLException,
                "The database failed on \"%s\", and handle threw %s%nThe caller waits only for a SQLException. Let it out.",
                payment.id(),
                thrown);
        recovers(hand, payment, thrown);
    }

    private void staysDown(Life life) throws Exception {
        Payment payment = newPayment();
        InHand hand = queue.deliver(life, payment);
        Attempt attempt = downtime -> {
            handle(hand, moment -> {
                if (downtime.refuses()) {
                    lab.journal().note(payment.id(), "the database is down");
                    throw new SQLException("the database is down", "08001");
                }
            });
            require(
                    !downtime.wasWaitedOut(),
                    "The database was down, and handle was still trying \"%s\" after %d seconds.%n"
                            + "Let the SQLException out: the caller does the waiting.",
                    payment.id(),
                    Checks.OUTAGE.toSeconds());
        };
        recovers(hand, payment, Checks.throughAnOutage(attempt, () -> queue.fateOf(hand) == Fate.OPEN));
    }

    private void races(Life life, Life rival, Moment chosen) throws Exception {
        Payment payment = newPayment();
        InHand mine = queue.deliver(life, payment);
        InHand copy = queue.deliver(rival, payment);
        Race race = books.new Race(chosen, payment.id(), () -> book(copy));
        Exception thrown = thrownBy(() -> handle(mine, race));
        if (thrown != null && queue.fateOf(mine) == Fate.OPEN) {
            book(mine); // such as a broken primary key, after which the caller tries again
        }
        expectAcked(mine);
        race.finish();
        expectOnce(
                payment,
                "Two bookkeepers each held a copy, and each left it to the other.",
                "Two bookkeepers each held a copy. Both looked, saw no marker, and booked it.\n"
                        + "Let the insert of the marker decide: the primary key lets only one of them in.");
    }

    @Override
    void handle(InHand hand) throws Exception {
        handle(hand, Hook.NONE);
    }

    @Override
    List<String> credits() throws SQLException {
        return books.column("SELECT cents || ' cents for ' || account FROM entries ORDER BY rowid");
    }

    private void handle(InHand hand, Hook hook) throws Exception {
        Database database = books.watched(hand.life(), hand.name(), hook);
        hand.life().load(Answer.class, answer()).handle(hand.channel(), hand.delivery(), database);
    }
}
