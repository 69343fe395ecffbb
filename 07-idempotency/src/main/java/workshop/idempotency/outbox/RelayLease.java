package workshop.idempotency.outbox;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.UUID;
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

    /** Takes the lease, or extends it. Returns false if another relay has it. */
    boolean take(Connection sql) throws SQLException {
        long now = System.currentTimeMillis();
        return Database.update(sql, TAKE, holder, now + LENGTH.toMillis(), now) == 1;
    }

    int release(Connection sql) throws SQLException {
        return Database.update(sql, "UPDATE outbox_lease SET ends_at = 0 WHERE holder = ?", holder);
    }
}
