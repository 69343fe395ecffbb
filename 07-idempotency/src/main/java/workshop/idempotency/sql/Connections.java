package workshop.idempotency.sql;

import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;
import workshop.idempotency.Database;
import workshop.idempotency.Database.Work;

/** Where a transaction gets its connection. */
public interface Connections {
    /** How long the database may be silent. By default JDBC waits for ever, so a frozen database goes unnoticed. */
    int TIMEOUT_SECONDS = 10;

    /** Nobody else uses the connection until the work returns. */
    <R extends @Nullable Object> R lend(Work<Connection, R> work) throws SQLException;

    default void close() {}

    /**
     * Until this transaction ends, the server gives up on a lock in half the time that we wait for it. If we timed out
     * first, the server would go on waiting, and each retry would take one more connection.
     */
    static void limitLockWaits(Connection sql) throws SQLException {
        if (sql.getMetaData().getDatabaseProductName().equals("PostgreSQL")) {
            Database.update(sql, "SET LOCAL lock_timeout = " + sql.getNetworkTimeout() / 2);
        }
    }
}
