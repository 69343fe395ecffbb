package workshop.idempotency.outbox;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import workshop.idempotency.Database;
import workshop.idempotency.sql.Table;

/**
 * Lets one relay work at a time, so that several relays do not all send the same rows. It is a row with an end time and
 * not a lock: no transaction stays open while RabbitMQ is slow, and a relay that dies holds up the others only briefly.
 */
final class RelayLease {
    static final Table TABLE = new Table(
            "outbox_lease",
            "CREATE TABLE outbox_lease (id INT PRIMARY KEY, holder TEXT NOT NULL, ends_at BIGINT NOT NULL)");

    /** Far longer than the clocks of the relays' hosts may differ. */
    static final Duration LENGTH = Duration.ofSeconds(5);

    private static final String TAKE = """
            INSERT INTO outbox_lease (id, holder, ends_at) VALUES (1, ?, ?)
            ON CONFLICT (id) DO UPDATE SET holder = excluded.holder, ends_at = excluded.ends_at
            WHERE outbox_lease.holder = excluded.holder OR outbox_lease.ends_at < ?""";

    private final String holder = UUID.randomUUID().toString();
    private final long roundBegan = System.currentTimeMillis();

    /** Takes the lease, or extends it. Returns false if another relay has had it since this round began. */
    boolean take(Connection sql) throws SQLException {
        return Database.update(sql, TAKE, holder, System.currentTimeMillis() + LENGTH.toMillis(), roundBegan) == 1;
    }

    /**
     * An outage that held us up has also kept the holder from extending its lease, and from marking what it has sent.
     * So wait as long again as this round has taken, up to the length of a lease.
     */
    void letTheHolderCatchUp(BooleanSupplier giveUp) {
        long now = System.currentTimeMillis();
        long until = now + Math.min(now - roundBegan, LENGTH.toMillis());
        while (System.currentTimeMillis() < until && !giveUp.getAsBoolean()) {
            LockSupport.parkNanos(Duration.ofMillis(10).toNanos());
        }
    }

    int release(Connection sql) throws SQLException {
        return Database.update(sql, "UPDATE outbox_lease SET ends_at = 0 WHERE holder = ?", holder);
    }
}
