package workshop.idempotency.sql;

import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import workshop.common.Problem;
import workshop.idempotency.Database;

/** A table's name, and the statements that create it and its indexes. */
public record Table(String name, String definition) {
    private static final Duration PATIENCE_AT_START = Duration.ofSeconds(6);

    /**
     * Looks first, and creates only if the table is missing. {@code CREATE TABLE IF NOT EXISTS} would not do: on
     * PostgreSQL it needs the right to create tables even when this one is there, and two at once can clash.
     */
    public void createIfMissing(Database database) {
        Instant deadline = Instant.now().plus(PATIENCE_AT_START);
        PatientDatabase patient = new PatientDatabase(
                database, SqlErrors::isOutage, () -> Instant.now().isAfter(deadline));
        try {
            if (!exists(patient)) {
                create(patient);
            }
        } catch (SQLException e) {
            throw SqlErrors.problem(e);
        }
    }

    private boolean exists(PatientDatabase database) throws SQLException {
        try {
            database.transaction(sql -> Database.query(sql, "SELECT 1 FROM " + name + " WHERE 1 = 0", row -> 1));
            return true;
        } catch (SQLException e) {
            if (SqlErrors.isMissingTable(e)) {
                return false;
            } else if (SqlErrors.isNotPermitted(e) && SqlErrors.describe(e).contains(name)) {
                return true; // a user may be allowed to write to it and not to read it
            }
            throw e;
        }
    }

    private void create(PatientDatabase database) throws SQLException {
        try {
            database.transaction(sql -> {
                try (Statement statement = sql.createStatement()) {
                    return statement.executeUpdate(definition);
                }
            });
        } catch (SQLException e) {
            if (exists(database)) {
                return; // another instance was quicker
            } else if (SqlErrors.isNotPermitted(e)) {
                throw new Problem(
                        "The table " + name + " is missing, and this user may not create it: " + SqlErrors.describe(e),
                        "start once as the database's owner, or have the owner run: " + definition,
                        e);
            }
            throw e;
        }
    }
}
