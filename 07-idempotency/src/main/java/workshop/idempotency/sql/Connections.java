package workshop.idempotency.sql;

import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;
import workshop.idempotency.Database.Work;

/** Where a transaction gets its connection. */
public interface Connections {
    /** How long the database may be silent. By default JDBC waits for ever, so a frozen database goes unnoticed. */
    int TIMEOUT_SECONDS = 10;

    /** Nobody else uses the connection until the work returns. */
    <R extends @Nullable Object> R lend(Work<Connection, R> work) throws SQLException;

    default void close() {}
}
