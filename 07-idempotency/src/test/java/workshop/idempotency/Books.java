package workshop.idempotency;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import javax.sql.DataSource;

/** The tables of exercise 07.5, in a SQLite database that can run a hook before each statement and each commit. */
final class Books implements AutoCloseable {
    private static final Set<String> STEPS = Set.of("prepareStatement", "createStatement", "commit");

    interface Hook {
        void beforeStep() throws Exception;
    }

    private final Connection real = DriverManager.getConnection("jdbc:sqlite::memory:");
    private String changesAtLastCommit = "0";

    Books() throws SQLException {
        Database.update(real, "CREATE TABLE entries (account TEXT NOT NULL, cents BIGINT NOT NULL)");
        Database.update(real, "CREATE TABLE booked (id TEXT PRIMARY KEY)");
        real.setAutoCommit(false);
    }

    Database database() {
        return database(() -> {});
    }

    Database database(Hook hook) {
        Connection watched = proxy(Connection.class, (self, method, arguments) -> {
            String name = method.getName();
            if (STEPS.contains(name)) {
                hook.beforeStep();
            }
            try {
                Object result = name.equals("close") ? null : method.invoke(real, arguments);
                if (name.equals("commit") || name.equals("rollback")) {
                    changesAtLastCommit = changes();
                }
                return result;
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        });
        return Database.at(proxy(DataSource.class, (self, method, arguments) -> watched));
    }

    /** While this is false, the transaction holds no lock, and on PostgreSQL it would see what others commit. */
    boolean hasUncommittedWrites() throws SQLException {
        return !changes().equals(changesAtLastCommit);
    }

    /** The cents of each of the account's entries. */
    List<Long> entries(String account) throws SQLException {
        return Database.query(real, "SELECT cents FROM entries WHERE account = ?", row -> row.getLong(1), account);
    }

    private String changes() throws SQLException {
        return Database.query(real, "SELECT total_changes()", row -> row.getString(1))
                .get(0);
    }

    private static <T> T proxy(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(Books.class.getClassLoader(), new Class<?>[] {type}, handler));
    }

    @Override
    public void close() throws SQLException {
        real.close();
    }
}
