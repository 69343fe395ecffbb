package workshop.idempotency;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import workshop.common.Problem;

/** One connection, reopened after a failure. Only the URL and two error codes are particular to SQLite. */
public final class Database implements AutoCloseable {
    public static final Path FILE = Path.of("lesson07.db");

    private static final int SQLITE_BUSY = 5;
    private static final int SQLITE_CONSTRAINT = 19;
    private static final String SCHEMA = """
            CREATE TABLE IF NOT EXISTS done (id TEXT PRIMARY KEY, done_at BIGINT NOT NULL);
            CREATE INDEX IF NOT EXISTS done_by_age ON done (done_at);
            CREATE TABLE IF NOT EXISTS balances (
                account TEXT PRIMARY KEY, cents BIGINT NOT NULL CHECK (cents <= 9223372036854775807));
            CREATE TABLE IF NOT EXISTS orders (id TEXT PRIMARY KEY);
            CREATE TABLE IF NOT EXISTS order_states (order_id TEXT PRIMARY KEY, state TEXT NOT NULL);
            CREATE TABLE IF NOT EXISTS order_history (order_id TEXT NOT NULL, state TEXT NOT NULL);
            CREATE TABLE IF NOT EXISTS order_events (order_id TEXT, step TEXT, PRIMARY KEY (order_id, step));
            CREATE TABLE IF NOT EXISTS outbox (id TEXT PRIMARY KEY, body TEXT NOT NULL, written_at BIGINT NOT NULL);
            CREATE INDEX IF NOT EXISTS outbox_by_age ON outbox (written_at)""";

    /** A function that may use JDBC. */
    public interface Work<A, R extends @Nullable Object> {
        R with(A argument) throws SQLException;
    }

    private final String url;
    private @Nullable Connection connection;

    private Database(String url) {
        this.url = url;
    }

    /** Creates the file and its tables if need be. A commit is on disk before it returns. */
    public static Database at(Path file) {
        return at("jdbc:sqlite:" + file + "?journal_mode=WAL&synchronous=FULL&busy_timeout=3000");
    }

    /** The database at a JDBC URL, with the lesson's tables. */
    public static Database at(String url) {
        Database database = new Database(url);
        for (int attempt = 1; ; attempt++) {
            try {
                for (String statement : SCHEMA.split(";", -1)) {
                    database.transaction(sql -> update(sql, statement));
                }
                return database;
            } catch (SQLException e) {
                if (e.getErrorCode() != SQLITE_BUSY || attempt == 10) { // busy: another process is creating it too
                    throw problem(e);
                }
                LockSupport.parkNanos(50_000_000);
            }
        }
    }

    /** Commits all of the work or none of it. */
    public synchronized <R extends @Nullable Object> R transaction(Work<Connection, R> work) throws SQLException {
        try {
            if (connection == null) {
                connection = DriverManager.getConnection(url);
                connection.setAutoCommit(false);
            }
            Connection sql = connection;
            R result = work.with(sql);
            sql.commit();
            return result;
        } catch (SQLException | RuntimeException | Error e) {
            close();
            throw e;
        }
    }

    /** Returns the number of rows changed. */
    public static int update(Connection sql, String statement, Object... values) throws SQLException {
        try (PreparedStatement prepared = sql.prepareStatement(statement)) {
            return bind(prepared, values).executeUpdate();
        }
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

    public static PreparedStatement bind(PreparedStatement statement, Object... values) throws SQLException {
        for (int i = 0; i < values.length; i++) {
            statement.setObject(i + 1, values[i]);
        }
        return statement;
    }

    /** A bad value or a broken constraint, which no retry mends: SQLSTATE classes 22 and 23. */
    public static boolean blamesTheData(SQLException e) {
        String state = e.getSQLState();
        return state == null ? e.getErrorCode() == SQLITE_CONSTRAINT : state.matches("2[23]...");
    }

    public static Problem problem(SQLException e) {
        return new Problem(
                "The database failed: " + e.getMessage(), "check its file and the disk, and run this again", e);
    }

    /** Rolls back what is not committed. */
    @Override
    public synchronized void close() {
        try (Connection old = connection) {
            connection = null;
            if (old != null) {
                old.rollback();
            }
        } catch (SQLException e) {
            LoggerFactory.getLogger(Database.class).debug("The connection was broken already", e);
        }
    }
}
