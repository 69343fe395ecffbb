package workshop.idempotency.sql;

import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import workshop.common.Problem;

/**
 * Says whose fault a failure is. There are three kinds. An outage passes by itself. A fault of the set-up, such as a
 * missing table or permission, hits every message until a person mends it. Only bad data is a reason to park a message.
 * PostgreSQL names an error with a five-character SQLSTATE, and SQLite with a number.
 */
public final class SqlErrors {
    /** No connection, a conflict with another transaction, no disk or memory, a shutdown, a lock, a replica. */
    private static final Pattern OUTAGE = Pattern.compile("(08|40|53|57|58)...|55P03|25006");

    /** Too few rows or too many, a bad value, a broken constraint, a value too large to index, a failed function. */
    private static final Pattern BAD_DATA = Pattern.compile("(02|21|22|23|27|44|54|P0|20|2F|38|39)...");

    /** Our statements never send a null. So, outside a trigger, the table has gained a column that no message fills. */
    private static final String NULL_NOT_ALLOWED = "23502";

    /** A trigger may choose any SQLSTATE for the error that it raises. */
    private static final Pattern RAISED_BY_A_TRIGGER = Pattern.compile("PL/pgSQL function .* at RAISE");

    private static final Pattern INSIDE_A_TRIGGER = Pattern.compile("(PL/pgSQL|SQL) function ");

    /** It has the same SQLSTATE as a missing permission, but it is about one row. */
    private static final String ROW_NOT_PERMITTED = "violates row-level security policy";

    private static final Set<Integer> SQLITE_BUSY_OR_LOCKED = Set.of(5, 6);
    private static final Set<Integer> SQLITE_TOO_BIG_OR_CONSTRAINT = Set.of(18, 19);

    private SqlErrors() {}

    public static boolean isOutage(SQLException e) {
        String state = e.getSQLState();
        return e instanceof SQLTransientException
                || (state == null
                        ? SQLITE_BUSY_OR_LOCKED.contains(e.getErrorCode())
                        : OUTAGE.matcher(state).matches());
    }

    /** True if the database refuses these values, and would take others. */
    public static boolean blamesTheData(SQLException e) {
        String state = e.getSQLState();
        if (state == null) {
            return SQLITE_TOO_BIG_OR_CONSTRAINT.contains(e.getErrorCode())
                    && !describe(e).contains("SQLITE_CONSTRAINT_NOTNULL");
        } else if (RAISED_BY_A_TRIGGER.matcher(describe(e)).find()) {
            return !isOutage(e);
        } else if (state.equals(NULL_NOT_ALLOWED)) {
            return INSIDE_A_TRIGGER.matcher(describe(e)).find();
        }
        return BAD_DATA.matcher(state).matches() || describe(e).contains(ROW_NOT_PERMITTED);
    }

    /** A trigger can skip a write without an error. This makes it an error that {@link #blamesTheData}. */
    public static void requireWritten(boolean written, String table) throws SQLException {
        if (!written) {
            throw new SQLException("A trigger or a rule skipped a write to the table " + table, "02000");
        }
    }

    static boolean isMissingTable(SQLException e) {
        return "42P01".equals(e.getSQLState()) || describe(e).contains("no such table");
    }

    static boolean isNotPermitted(SQLException e) {
        return "42501".equals(e.getSQLState());
    }

    /** The database's own words, on one line. A failed batch keeps them in its next exception. */
    public static String describe(SQLException e) {
        SQLException first = Objects.requireNonNullElse(e.getNextException(), e);
        return String.valueOf(first.getMessage()).replaceAll("\\s*\\R\\s*", " ");
    }

    /** For a main that cannot go on. */
    public static Problem problem(SQLException e) {
        return new Problem("The database failed: " + describe(e), advice(e), e);
    }

    private static String advice(SQLException e) {
        if (blamesTheData(e)) {
            return "correct the value that it refuses, or the rule that refuses it";
        } else if (isNotPermitted(e)) {
            return "have the database's owner grant that permission to this user";
        } else if (isMissingTable(e)) {
            return "create that table; a program creates its own missing tables when it starts";
        }
        return (isOutage(e) ? "check that it is up, and" : "mend that, or check")
                + " DATABASE_URL; without that variable it is the file lesson07.db";
    }
}
