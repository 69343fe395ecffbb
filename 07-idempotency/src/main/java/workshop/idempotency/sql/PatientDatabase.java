package workshop.idempotency.sql;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import workshop.common.Outage;
import workshop.common.Problem;
import workshop.idempotency.Database;
import workshop.idempotency.Database.Work;

/** Tries a transaction again, with back-off, while its failure is one to wait for. The work must be safe to repeat. */
public record PatientDatabase(Database database, Predicate<SQLException> waitsFor, BooleanSupplier giveUp) {
    public <R extends @Nullable Object> R transaction(Work<Connection, R> work) throws SQLException {
        try {
            return Outage.waitOut(
                    () -> attempt(work),
                    e -> e.getCause() instanceof SQLException cause && waitsFor.test(cause),
                    giveUp);
        } catch (RuntimeException e) {
            if (e instanceof Problem && e.getCause() instanceof SQLException cause) {
                throw cause;
            }
            throw e;
        } catch (Exception interrupted) { // there is no other kind left
            Thread.currentThread().interrupt();
            throw new SQLException("Interrupted while waiting for the database", interrupted);
        }
    }

    /** The driver's own words, which go to the log, may not even say that it is the database that failed. */
    private <R extends @Nullable Object> R attempt(Work<Connection, R> work) {
        try {
            return database.transaction(work);
        } catch (SQLException e) {
            throw SqlErrors.problem(e);
        }
    }
}
