package workshop.idempotency.sql;

import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import workshop.idempotency.Database.Work;

/** Connections from a {@link DataSource}, such as a pool. Each goes back as it came. */
public final class BorrowedConnections implements Connections {
    private final DataSource source;

    public BorrowedConnections(DataSource source) {
        this.source = source;
    }

    @Override
    public <R extends @Nullable Object> R lend(Work<Connection, R> work) throws SQLException {
        try (Connection sql = source.getConnection()) {
            int ownTimeout = sql.getNetworkTimeout();
            sql.setNetworkTimeout(Runnable::run, ownTimeout > 0 ? ownTimeout : TIMEOUT_SECONDS * 1_000);
            try {
                return work.with(sql);
            } finally {
                if (!sql.isClosed()) {
                    sql.setNetworkTimeout(Runnable::run, ownTimeout);
                }
            }
        }
    }
}
