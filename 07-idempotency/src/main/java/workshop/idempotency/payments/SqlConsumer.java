package workshop.idempotency.payments;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.slf4j.LoggerFactory;
import workshop.common.Program;
import workshop.idempotency.Database;
import workshop.idempotency.Payment;
import workshop.idempotency.Store;
import workshop.idempotency.Topology;
import workshop.idempotency.sql.SqlErrors;
import workshop.idempotency.sql.Table;

/**
 * Adds each payment to a balance in a SQL database, once. To start it:
 * {@code new BatchConsumer(connection, queue, new SqlConsumer(Database.at(dataSource), Store.WINDOW))}.
 */
public final class SqlConsumer implements Store {
    /** The check is for SQLite, which would turn a sum that overflows into a floating-point number. */
    public static final List<Table> TABLES = List.of(Markers.TABLE, new Table("balances", """
            CREATE TABLE balances (
                account TEXT PRIMARY KEY, cents BIGINT NOT NULL CHECK (cents <= 9223372036854775807))"""));

    private static final String CREDIT = """
            INSERT INTO balances (account, cents) VALUES (?, ?)
            ON CONFLICT (account) DO UPDATE SET cents = balances.cents + excluded.cents""";

    private final Database database;
    private final Duration window;

    /** Creates the tables if they are missing. Markers are pruned after the window. Closing this closes the database. */
    public SqlConsumer(Database database, Duration window) {
        this.database = database.withTables(TABLES);
        this.window = window;
    }

    public static void main(String[] args) {
        Program.run(broker -> PrintingStore.consumeUntilCtrlC(
                broker, Topology.FOR_SQL, new SqlConsumer(Database.fromEnvironment(), WINDOW)));
    }

    /** One commit for the whole batch. If a payment is refused, halves the batch until that one is alone. */
    @Override
    public List<Result> apply(List<Payment> batch) throws Unavailable {
        try {
            return database.transaction(sql -> markAndCredit(sql, batch));
        } catch (SQLException e) {
            if (!SqlErrors.blamesTheData(e)) {
                // An outage, or a fault of the set-up.
                throw new Unavailable("The database failed: " + SqlErrors.describe(e), e);
            } else if (batch.size() == 1) {
                LoggerFactory.getLogger(SqlConsumer.class).warn("The database says: {}", SqlErrors.describe(e));
                return List.of(Result.REFUSED);
            }
            List<Result> results = new ArrayList<>(apply(batch.subList(0, batch.size() / 2)));
            results.addAll(apply(batch.subList(batch.size() / 2, batch.size())));
            return results;
        }
    }

    private List<Result> markAndCredit(Connection sql, List<Payment> batch) throws SQLException {
        boolean[] isNew = Markers.mark(sql, batch.stream().map(Payment::id).toList());
        List<Result> results = new ArrayList<>();
        List<Payment> fresh = new ArrayList<>();
        for (int i = 0; i < batch.size(); i++) {
            results.add(isNew[i] ? Result.APPLIED : Result.REPEAT);
            if (isNew[i]) {
                fresh.add(batch.get(i));
            }
        }
        fresh.sort(Comparator.comparing(Payment::account)); // consumers that lock in one order do not deadlock
        for (int rows : Database.updateEach(sql, CREDIT, fresh, each -> List.of(each.account(), each.cents()))) {
            SqlErrors.requireWritten(rows != 0, "balances");
        }
        Markers.prune(sql, window, 2 * batch.size()); // enough to keep up, and never so many that it takes long
        return results;
    }

    /** Cents by account. */
    public static Map<String, Long> balances(Database database) throws SQLException {
        Map<String, Long> balances = new TreeMap<>();
        database.transaction(sql -> Database.query(
                sql, "SELECT account, cents FROM balances", row -> balances.put(row.getString(1), row.getLong(2))));
        return balances;
    }

    @Override
    public void close() {
        database.close();
    }
}
