package workshop.idempotency.payments;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import workshop.idempotency.Database;
import workshop.idempotency.sql.SqlErrors;
import workshop.idempotency.sql.Table;

/**
 * The ids of the messages that have had their effect. Call these methods in the transaction that has the effect.
 * Both write their rows in the order of the ids: two transactions that lock rows in one order cannot deadlock.
 */
public final class Markers {
    public static final Table TABLE = new Table("done", """
            CREATE TABLE done (id TEXT PRIMARY KEY, done_at BIGINT NOT NULL);
            CREATE INDEX done_by_age ON done (done_at)""");

    private static final String MARK = "INSERT INTO done (id, done_at) VALUES (?, ?) ON CONFLICT (id) DO NOTHING";
    private static final String FIND = "SELECT 1 FROM done WHERE id = ?";
    private static final String EXPIRED = "SELECT id FROM done WHERE done_at < ? ORDER BY done_at LIMIT ?";
    private static final String DELETE = "DELETE FROM done WHERE id = ? AND done_at < ?";

    private Markers() {}

    /** Writes a marker for each id, and says of each whether it is new. The primary key decides, even in a race. */
    public static boolean[] mark(Connection sql, List<String> ids) throws SQLException {
        long now = System.currentTimeMillis();
        List<Integer> positions = IntStream.range(0, ids.size())
                .boxed()
                .sorted(Comparator.comparing(ids::get))
                .toList();
        int[] inserted = Database.updateEach(sql, MARK, positions, position -> List.of(ids.get(position), now));
        boolean[] isNew = new boolean[ids.size()];
        for (int i = 0; i < inserted.length; i++) {
            if (inserted[i] < 0) {
                throw new IllegalStateException("The driver hides row counts; turn its batch rewriting off");
            } else if (inserted[i] == 0) { // a repeat, unless a trigger skipped the insert
                SqlErrors.requireWritten(Database.exists(sql, FIND, ids.get(positions.get(i))), "done");
            }
            isNew[positions.get(i)] = inserted[i] == 1;
        }
        return isNew;
    }

    /** Deletes up to so many markers that are older than the window. */
    public static void prune(Connection sql, Duration window, int most) throws SQLException {
        long limit = System.currentTimeMillis() - window.toMillis();
        try {
            List<String> expired = Database.query(sql, EXPIRED, row -> row.getString(1), limit, most);
            if (!expired.isEmpty()) {
                Database.updateEach(sql, DELETE, expired.stream().sorted().toList(), id -> List.of(id, limit));
            }
        } catch (SQLException e) {
            // The new exception has no SQLSTATE, so that no message is blamed for this and parked.
            throw new SQLException("Could not delete old markers: " + SqlErrors.describe(e), e);
        }
    }
}
