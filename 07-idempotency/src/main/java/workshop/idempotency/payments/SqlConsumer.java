package workshop.idempotency.payments;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import workshop.common.Program;
import workshop.idempotency.Database;
import workshop.idempotency.Payment;
import workshop.idempotency.Store;
import workshop.idempotency.Topology;

/**
 * Adds each payment to a balance in a SQL database, once. To start it:
 * {@code new BatchConsumer(connection, queue, new SqlConsumer(Database.at(file), Store.WINDOW))}.
 */
public final class SqlConsumer implements Store {
    private static final String MARK = "INSERT INTO done (id, done_at) VALUES (?, ?) ON CONFLICT (id) DO NOTHING";
    private static final String CREDIT = """
            INSERT INTO balances (account, cents) VALUES (?, ?)
            ON CONFLICT (account) DO UPDATE SET cents = balances.cents + excluded.cents""";
    private static final String PRUNE = "DELETE FROM done WHERE id IN (SELECT id FROM done WHERE done_at < ? LIMIT ?)";

    private final Database database;
    private final Duration window;

    /** Markers are pruned after the window. Closing this closes the database. */
    public SqlConsumer(Database database, Duration window) {
        this.database = database;
        this.window = window;
    }

    public static void main(String[] args) {
        Program.run(broker -> PrintingStore.consumeUntilCtrlC(
                broker, Topology.FOR_SQL, new SqlConsumer(Database.at(Database.FILE), WINDOW)));
    }

    /** One commit for the whole batch. If a payment is refused, halves the batch until that one is alone. */
    @Override
    public List<Result> apply(List<Payment> batch) throws Unavailable {
        try {
            return database.transaction(sql -> markAndCredit(sql, batch));
        } catch (SQLException e) {
            if (!Database.blamesTheData(e)) {
                throw new Unavailable(e);
            } else if (batch.size() == 1) {
                return List.of(Result.REFUSED);
            }
            List<Result> results = new ArrayList<>(apply(batch.subList(0, batch.size() / 2)));
            results.addAll(apply(batch.subList(batch.size() / 2, batch.size())));
            return results;
        }
    }

    private List<Result> markAndCredit(Connection sql, List<Payment> batch) throws SQLException {
        long now = System.currentTimeMillis();
        List<Result> results = new ArrayList<>();
        List<Payment> fresh = new ArrayList<>();
        try (PreparedStatement mark = sql.prepareStatement(MARK);
                PreparedStatement credit = sql.prepareStatement(CREDIT)) {
            for (Payment payment : batch) {
                Database.bind(mark, payment.id(), now).addBatch();
            }
            int[] inserted = mark.executeBatch(); // the primary key decides, even between racing consumers
            for (int i = 0; i < inserted.length; i++) {
                if (inserted[i] < 0) {
                    throw new IllegalStateException("The driver hides row counts; turn its batch rewriting off");
                } else if (inserted[i] == 1) {
                    fresh.add(batch.get(i));
                }
                results.add(inserted[i] == 1 ? Result.APPLIED : Result.REPEAT);
            }
            fresh.sort(Comparator.comparing(Payment::account)); // consumers that lock in one order do not deadlock
            for (Payment payment : fresh) {
                Database.bind(credit, payment.account(), payment.cents()).addBatch();
            }
            credit.executeBatch();
        }
        Database.update(sql, PRUNE, now - window.toMillis(), 2 * batch.size()); // keeps up, and never takes long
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
