package workshop.idempotency.sql;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import workshop.common.Outage;
import workshop.idempotency.Database;
import workshop.idempotency.Database.Work;

/** Tries a transaction again, with back-off, while its failure is one to wait for. The work must be safe to repeat. */
public record PatientDatabase(Database database, Predicate<SQLException> waitsFor, BooleanSupplier giveUp) {
    public <R extends @Nullable Object> R transaction(Work<Connection, R> work) throws SQLException {
        try {
            return Outage.waitOut(
                    () -> database.transaction(work),
                    e -> e instanceof SQLException failure && waitsFor.test(failure),
                    giveUp);
        } catch (SQLException | RuntimeException e) {
            throw e;
        } catch (Exception interrupted) { // there is no other kind left
            Thread.currentThread().interrupt();
            throw new SQLException("Interrupted while waiting for the database", interrupted);
        }
    }
}
