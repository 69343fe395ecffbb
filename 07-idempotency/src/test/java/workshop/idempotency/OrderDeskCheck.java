package workshop.idempotency;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import workshop.common.Broker;
import workshop.common.ConfirmedPublisher;
import workshop.idempotency.exercise.OrderDesk;
import workshop.idempotency.outbox.Outbox;
import workshop.idempotency.outbox.Relay;
import workshop.lab.ExerciseCheck;
import workshop.lab.Ledger;
import workshop.lab.Sandbox;

@ExerciseCheck
class OrderDeskCheck {
    interface Answer {
        void place(Database database, ConfirmedPublisher publisher, String order) throws Exception;
    }

    Answer answer() {
        return OrderDesk::place;
    }

    @Test
    void anOrderAndItsEventExistTogetherOrNotAtAll(Sandbox lab) throws Exception {
        lab.channel()
                .queueDeclare(
                        Topology.ORDERS,
                        /* durable= */ true,
                        /* exclusive= */ false,
                        /* autoDelete= */ false,
                        Map.of());
        Database database = Engine.SQLITE.open(lab, Shop.TABLES).withTables(Outbox.TABLES);
        ConfirmedPublisher publisher = lab.closeLater(new ConfirmedPublisher(Broker.at(lab.url()), "desk"));
        ConfirmedPublisher dead = new ConfirmedPublisher(Broker.at(lab.url()), "crashed desk");
        dead.close();

        answer().place(database, publisher, "order-1");
        var unused = catchThrowable(() -> answer().place(database, dead, "order-2"));
        database.transaction(OrderDeskCheck::spoilTheCommit);
        unused = catchThrowable(() -> answer().place(database, publisher, "order-3"));
        database.transaction(sql -> Database.update(
                sql, "CREATE TRIGGER crash BEFORE INSERT ON outbox BEGIN SELECT RAISE(ABORT, 'crash'); END"));
        unused = catchThrowable(() -> answer().place(database, publisher, "order-4"));
        Relay.relay(database, publisher, progress -> {});

        List<String> saved = Bank.column(database, "SELECT id FROM orders ORDER BY id");
        Ledger ledger = new Ledger("orders");
        ledger.confirmed(saved);
        lab.queues()
                .drainTexts(Topology.ORDERS)
                .forEach(text -> ledger.applied(OrderEvent.from(text).order()));
        assertThat(saved)
                .withFailMessage("Nothing went wrong for order-1, yet it is not in the database.")
                .contains("order-1");
        assertThat(ledger.lost())
                .withFailMessage(
                        "Saved %d orders. The warehouse never heard of %s.%n"
                                + "The order was committed, and its event died with the process. One commit must hold both.",
                        saved.size(), ledger.lost())
                .isEmpty();
        assertThat(ledger.unexpected())
                .withFailMessage(
                        "The warehouse heard of %s, whose commit failed.%n"
                                + "A rollback cannot take back a publish, or an earlier commit. One commit must hold both.",
                        ledger.unexpected())
                .isEmpty();
        assertThat(ledger.duplicated())
                .withFailMessage(
                        "The warehouse heard of %s twice, with no crash to excuse it.%nLeave the publishing to the relay.",
                        ledger.duplicated())
                .isEmpty();
    }

    /** Makes the transaction that saves order-3 fail at the last moment, in its commit. */
    private static int spoilTheCommit(java.sql.Connection sql) throws SQLException {
        sql.setAutoCommit(true);
        Database.update(sql, "PRAGMA foreign_keys = ON");
        sql.setAutoCommit(false);
        Database.update(sql, "CREATE TABLE trap (id TEXT REFERENCES orders (id) DEFERRABLE INITIALLY DEFERRED)");
        return Database.update(
                sql,
                "CREATE TRIGGER spoil AFTER INSERT ON orders WHEN new.id = 'order-3' BEGIN INSERT INTO trap VALUES ('missing'); END");
    }
}
