package workshop.idempotency.outbox;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import workshop.idempotency.Database;
import workshop.idempotency.sql.SqlErrors;
import workshop.idempotency.sql.Table;

/** The table of events that are still to be published. A service adds to it, and {@link Relay} empties it. */
public final class Outbox {
    private static final Table EVENTS = new Table("outbox", """
            CREATE TABLE outbox (id TEXT NOT NULL PRIMARY KEY, body TEXT NOT NULL, written_at BIGINT NOT NULL);
            CREATE INDEX outbox_by_age ON outbox (written_at)""");
    private static final Table RETRIES = new Table("outbox_retries", """
            CREATE TABLE outbox_retries (id TEXT PRIMARY KEY, refusals INT NOT NULL, retry_at BIGINT NOT NULL);
            CREATE INDEX outbox_retries_by_time ON outbox_retries (retry_at)""");

    public static final List<Table> TABLES = List.of(EVENTS, RETRIES, RelayLease.TABLE);

    private static final String ADD = "INSERT INTO outbox (id, body, written_at) VALUES (?, ?, ?)";
    private static final String FIND = "SELECT 1 FROM outbox WHERE id = ?";
    private static final String NEVER_REFUSED = """
            SELECT id, body, 0 FROM outbox WHERE NOT EXISTS (SELECT 1 FROM outbox_retries r WHERE r.id = outbox.id)
            ORDER BY written_at LIMIT ?""";
    private static final String DUE_AGAIN = """
            SELECT id, body, refusals FROM outbox_retries JOIN outbox USING (id) WHERE retry_at <= ?
            ORDER BY retry_at, written_at LIMIT ?""";
    private static final String POSTPONE = """
            INSERT INTO outbox_retries (id, refusals, retry_at) VALUES (?, ?, ?)
            ON CONFLICT (id) DO UPDATE SET refusals = excluded.refusals, retry_at = excluded.retry_at""";

    record Row(String id, String body, int refusals) {}

    private Outbox() {}

    /**
     * Call this in the transaction whose change the event announces. The row's id becomes the message id, so it is the
     * same however often the row is published.
     */
    public static int add(Connection sql, String body) throws SQLException {
        int rows = Database.update(sql, ADD, UUID.randomUUID().toString(), body, System.currentTimeMillis());
        SqlErrors.requireWritten(rows == 1, "outbox");
        return rows;
    }

    /** Up to so many refused rows whose wait is over, and as many of the oldest others. So neither kind waits for the other. */
    static List<Row> due(Connection sql, int most) throws SQLException {
        List<Row> rows =
                new ArrayList<>(Database.query(sql, DUE_AGAIN, Outbox::read, System.currentTimeMillis(), most));
        rows.addAll(Database.query(sql, NEVER_REFUSED, Outbox::read, most));
        return rows;
    }

    /** Deleting the row is the mark, which also keeps the outbox small. */
    static void markAsSent(Connection sql, List<Row> rows) throws SQLException {
        List<Row> retried = rows.stream().filter(row -> row.refusals() > 0).toList();
        int[] deleted = Database.updateEach(sql, "DELETE FROM outbox WHERE id = ?", rows, row -> List.of(row.id()));
        for (int i = 0; i < deleted.length; i++) { // a row that stayed would be published again and again
            String id = rows.get(i).id();
            SqlErrors.requireWritten(deleted[i] == 1 || !Database.exists(sql, FIND, id), "outbox");
        }
        Database.updateEach(sql, "DELETE FROM outbox_retries WHERE id = ?", retried, row -> List.of(row.id()));
    }

    /** Each row waits 1 second after its first refusal, and twice as long after each further one, up to 64 seconds. */
    static void postpone(Connection sql, List<Row> rows) throws SQLException {
        long now = System.currentTimeMillis();
        Database.updateEach(
                sql,
                POSTPONE,
                rows,
                row -> List.of(row.id(), row.refusals() + 1, now + (1_000L << Math.min(row.refusals(), 6))));
    }

    private static Row read(ResultSet row) throws SQLException {
        return new Row(row.getString(1), row.getString(2), row.getInt(3));
    }
}
