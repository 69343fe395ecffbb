package workshop.idempotency;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import javax.sql.DataSource;

/** The tables of exercise 07.5, in a SQLite database that can run a hook before each statement and each commit. */
final class Books implements AutoCloseable {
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
            if (name.equals("commit")) {
                hook.beforeStep();
            }
            Object result = name.equals("close") ? null : call(real, method, arguments);
            if (name.equals("commit") || name.equals("rollback")) {
                changesAtLastCommit = changes();
            }
            return result instanceof Statement statement ? watch(statement, method.getReturnType(), hook) : result;
        });
        return Database.at(proxy(DataSource.class, (self, method, arguments) -> watched));
    }

    /** The hook runs when the statement is executed, since that is where a real one fails. */
    private static Object watch(Statement statement, Class<?> type, Hook hook) {
        return proxy(type, (self, method, arguments) -> {
            if (method.getName().startsWith("execute")) {
                hook.beforeStep();
            }
            return call(statement, method, arguments);
        });
    }

    private static Object call(Object target, Method method, Object[] arguments) throws Throwable {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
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
