package workshop.idempotency;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import workshop.idempotency.sql.BorrowedConnections;
import workshop.idempotency.sql.Connections;
import workshop.idempotency.sql.KeptConnection;
import workshop.idempotency.sql.Table;

/** Transactions on SQLite or PostgreSQL. It has no tables of its own: each example brings those that it needs. */
public final class Database implements AutoCloseable {
    public static final Path FILE = Path.of("lesson07.db");

    /** Few enough that a slow database answers each request in time, and is not taken for a frozen one. */
    private static final int ROWS_PER_REQUEST = 100;

    /** A function that may use JDBC. */
    public interface Work<A, R extends @Nullable Object> {
        R with(A argument) throws SQLException;
    }

    private final Connections connections;

    private Database(Connections connections) {
        this.connections = connections;
    }

    /** The database at the JDBC URL in {@code DATABASE_URL}, or else {@link #FILE} in the working directory. */
    public static Database fromEnvironment() {
        String url = System.getenv().getOrDefault("DATABASE_URL", "").strip();
        return url.isEmpty() ? at(FILE) : at(url);
    }

    /** A SQLite file, which is created if need be. */
    public static Database at(Path file) {
        return at("jdbc:sqlite:" + file);
    }

    /** Keeps one connection to a JDBC URL, so threads take turns. */
    public static Database at(String url) {
        return new Database(new KeptConnection(url));
    }

    /** Borrows a connection for each transaction, and then returns it. A pool stays the caller's to close. */
    public static Database at(DataSource source) {
        return new Database(new BorrowedConnections(source));
    }

    /** Creates those of the tables that are missing, and returns this database. */
    public Database withTables(List<Table> tables) {
        tables.forEach(table -> table.createIfMissing(this));
        return this;
    }

    /** Commits all of the work or none of it. */
    public <R extends @Nullable Object> R transaction(Work<Connection, R> work) throws SQLException {
        return connections.lend(sql -> {
            boolean autoCommit = sql.getAutoCommit();
            try {
                sql.setAutoCommit(false);
                Connections.limitLockWaits(sql);
                R result = work.with(sql);
                sql.commit();
                sql.setAutoCommit(autoCommit);
                return result;
            } catch (SQLException | RuntimeException | Error e) {
                try {
                    sql.rollback();
                    sql.setAutoCommit(autoCommit);
                } catch (SQLException broken) {
                    e.addSuppressed(broken);
                    sql.close();
                }
                throw e;
            }
        });
    }

    /** Returns the number of rows changed. */
    public static int update(Connection sql, String statement, Object... values) throws SQLException {
        try (PreparedStatement prepared = sql.prepareStatement(statement)) {
            return bind(prepared, values).executeUpdate();
        }
    }

    /** Runs the statement once for each item. Returns the number of rows that each changed. */
    public static <T> int[] updateEach(Connection sql, String statement, List<T> items, Work<T, List<?>> values)
            throws SQLException {
        int[] changed = new int[items.size()];
        try (PreparedStatement prepared = sql.prepareStatement(statement)) {
            for (int from = 0; from < items.size(); from += ROWS_PER_REQUEST) {
                for (T item : items.subList(from, Math.min(from + ROWS_PER_REQUEST, items.size()))) {
                    bind(prepared, values.with(item).toArray()).addBatch();
                }
                int[] counts = prepared.executeBatch();
                System.arraycopy(counts, 0, changed, from, counts.length);
            }
        }
        return changed;
    }

    public static <R extends @Nullable Object> List<R> query(
            Connection sql, String statement, Work<ResultSet, R> readRow, Object... values) throws SQLException {
        try (PreparedStatement prepared = sql.prepareStatement(statement);
                ResultSet rows = bind(prepared, values).executeQuery()) {
            List<R> all = new ArrayList<>();
            while (rows.next()) {
                all.add(readRow.with(rows));
            }
            return all;
        }
    }

    public static boolean exists(Connection sql, String query, Object... values) throws SQLException {
        return !query(sql, query, row -> true, values).isEmpty();
    }

    private static PreparedStatement bind(PreparedStatement statement, Object... values) throws SQLException {
        for (int i = 0; i < values.length; i++) {
            statement.setObject(i + 1, values[i]);
        }
        return statement;
    }

    @Override
    public void close() {
        connections.close();
    }
}
