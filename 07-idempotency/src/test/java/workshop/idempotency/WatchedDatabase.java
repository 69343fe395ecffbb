package workshop.idempotency;

import static workshop.lab.Require.require;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.SQLTransactionRollbackException;
import java.sql.Statement;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.sqlite.SQLiteErrorCode;
import org.sqlite.SQLiteException;
import workshop.idempotency.Checks.Action;
import workshop.idempotency.Checks.Moment;
import workshop.idempotency.sql.Table;
import workshop.lab.Life;
import workshop.lab.Sandbox;

/**
 * A SQLite database in memory that stops at each of an answer's moments: before a statement, before a commit, and after
 * it. There the answer can crash, the database can fail, or a rival can get in.
 */
final class WatchedDatabase {
    /** What follows the verb and the table of a statement. */
    private static final Pattern DETAILS = Pattern.compile("(?is)\\s*(\\(|\\b(WHERE|SET|VALUES)\\b).*");

    interface Hook {
        Hook NONE = moment -> {};

        void at(String moment) throws Exception;
    }

    private final Sandbox lab;
    private final Connection real;
    private final Optional<String> keylessTable;
    private long committedKeylessRows;
    private long changesAtLastCommit;
    private boolean hasSavepoint;

    /** At most one of the tables has no primary key, and that one has two columns. */
    WatchedDatabase(Sandbox lab, List<Table> tables) throws SQLException {
        this.lab = lab;
        keylessTable = tables.stream()
                .filter(table -> !table.definition().contains("PRIMARY KEY"))
                .map(Table::name)
                .findFirst();
        real = lab.closeLater(DriverManager.getConnection("jdbc:sqlite::memory:"));
        database((self, method, arguments) -> callReal(method, arguments)).withTables(tables);
        real.setAutoCommit(false);
    }

    /** For the check's own work. */
    Database unwatched() {
        return database((self, method, arguments) -> onConnection(method, arguments));
    }

    List<String> column(String query, Object... values) throws SQLException {
        return Database.query(real, query, row -> row.getString(1), values);
    }

    /** The database as one life sees it. What it does there goes into the story of the message with that name. */
    Database watched(Life life, String message, Hook hook) {
        life.closeAtCrash(this::rollBack);
        Hook moments = moment -> {
            life.step(moment);
            hook.at(moment);
        };
        return database((self, method, arguments) -> {
            if (life.hasCrashed()) {
                life.step(""); // never returns, so that a dead program cannot touch the next one's transaction
            }
            if (method.getName().equals("commit")) {
                moments.at("before the commit");
                onConnection(method, arguments);
                lab.journal().note(message, "the database commits");
                moments.at("after the commit");
                return null;
            }
            Object result = onConnection(method, arguments);
            return result instanceof Statement statement
                    ? watch(statement, method.getReturnType(), textIn(arguments, "a batch"), message, moments)
                    : result;
        });
    }

    /** Failures that are no fault of a message, and no sign of a repeat. */
    static List<SQLException> failures() {
        return List.of(
                new SQLException("the connection is lost", "08006"),
                new SQLTransactionRollbackException("could not serialize access", "40001"),
                new SQLTimeoutException("the statement took too long", "57014"),
                new SQLException("permission denied", "42501"),
                new SQLiteException("[SQLITE_BUSY] The database file is locked", SQLiteErrorCode.SQLITE_BUSY));
    }

    /** The same, and an exception that no signature names. */
    static List<Exception> failuresAndABug() {
        return Stream.concat(failures().stream(), Stream.of(new IllegalStateException("the pool is closed")))
                .toList();
    }

    /** Runs the answer while a constraint refuses every new row of the table. Returns what it threw, or null. */
    Exception thrownWhileRefusing(String table, Action answer) throws Exception {
        String rule = "CREATE TRIGGER closed BEFORE INSERT ON " + table + " BEGIN SELECT RAISE(ABORT, 'closed'); END";
        unwatched().transaction(sql -> Database.update(sql, rule));
        Exception thrown = Checks.thrownBy(answer);
        unwatched().transaction(sql -> Database.update(sql, "DROP TRIGGER closed"));
        return thrown;
    }

    /** A hook that fails once, at the chosen moment. After the commit, that is an answer lost on its way back. */
    Hook failing(Moment chosen, String message, Exception failure) {
        return moment -> {
            if (chosen.isNow()) {
                lab.journal().note(message, "the database fails " + moment + ": " + failure.getMessage());
                throw failure;
            }
        };
    }

    /** A hook that gives a rival its turn at the chosen moment, unless PostgreSQL would make it wait for a lock. */
    final class Race implements Hook {
        private final Moment chosen;
        private final String message;
        private final Action rival;
        private boolean rivalHasRun;

        Race(Moment chosen, String message, Action rival) {
            this.chosen = chosen;
            this.message = message;
            this.rival = rival;
        }

        /** Rows added to a table without a key lock nothing, and the rival must not see them. Other writes lock. */
        @Override
        public void at(String moment) throws Exception {
            if (!chosen.isNow()) {
                return;
            }
            List<List<Object>> added = uncommittedKeylessRows();
            if (hasSavepoint || changes() - changesAtLastCommit != added.size()) {
                return;
            }
            rollBack();
            lab.journal().note(message, "the program pauses " + moment + ", and a second one takes its turn");
            finish();
            lab.journal().note(message, "the first program goes on");
            for (List<Object> row : added) {
                Database.update(real, "INSERT INTO " + keylessTable.orElseThrow() + " VALUES (?, ?)", row.toArray());
            }
        }

        /** Runs the rival, if it is still waiting. */
        void finish() throws Exception {
            if (!rivalHasRun) {
                rivalHasRun = true;
                rival.run();
            }
        }
    }

    private List<List<Object>> uncommittedKeylessRows() throws SQLException {
        if (keylessTable.isEmpty()) {
            return List.of();
        }
        String query = "SELECT * FROM " + keylessTable.get() + " LIMIT -1 OFFSET " + committedKeylessRows;
        return Database.query(real, query, row -> List.of(row.getObject(1), row.getObject(2)));
    }

    /** The moment is when the statement is executed, since that is where a real one fails. */
    private Object watch(Statement statement, Class<?> type, String prepared, String message, Hook moments) {
        return proxy(type, (self, method, arguments) -> {
            if (!method.getName().startsWith("execute")) {
                return call(statement, method, arguments);
            }
            String gist = DETAILS.matcher(textIn(arguments, prepared).strip()).replaceFirst("");
            moments.at("before " + gist);
            lab.journal().note(message, "the database runs " + gist);
            return call(statement, method, arguments);
        });
    }

    private Object onConnection(Method method, Object[] arguments) throws Throwable {
        String name = method.getName();
        Object result = callReal(method, arguments);
        if (name.equals("setSavepoint")) {
            hasSavepoint = true;
        } else if (name.equals("commit") || (name.equals("rollback") && arguments == null)) {
            transactionEnded();
        }
        return result;
    }

    /** The data lives in this one connection, so it stays open. */
    private Object callReal(Method method, Object[] arguments) throws Throwable {
        return method.getName().equals("close") ? null : call(real, method, arguments);
    }

    private void rollBack() throws SQLException {
        real.setAutoCommit(false); // the answer may have turned it on
        real.rollback();
        transactionEnded();
    }

    private void transactionEnded() throws SQLException {
        changesAtLastCommit = changes();
        hasSavepoint = false;
        if (keylessTable.isPresent()) {
            committedKeylessRows = number("SELECT count(*) FROM " + keylessTable.get());
        }
    }

    private long changes() throws SQLException {
        return number("SELECT total_changes()");
    }

    private long number(String query) throws SQLException {
        return Long.parseLong(column(query).get(0));
    }

    private static String textIn(Object[] arguments, String otherwise) {
        return arguments != null && arguments[0] instanceof String text ? text : otherwise;
    }

    private Database database(InvocationHandler connection) {
        return Database.at(proxy(DataSource.class, (self, method, arguments) -> {
            require(
                    changes() == changesAtLastCommit,
                    "A second transaction began inside one that had written already.%n"
                            + "With a pool, it gets another connection and commits alone. Use the first one's connection.");
            return proxy(Connection.class, connection);
        }));
    }

    private static Object call(Object target, Method method, Object[] arguments) throws Throwable {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }

    private static <T> T proxy(Class<T> type, InvocationHandler handler) {
        return type.cast(
                Proxy.newProxyInstance(WatchedDatabase.class.getClassLoader(), new Class<?>[] {type}, handler));
    }
}
