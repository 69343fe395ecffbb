package workshop.durability;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.function.Consumer;
import workshop.common.Problem;

/** Orders put aside in a SQLite file, oldest first. Each statement is its own transaction. For one thread at a time. */
final class Backlog implements AutoCloseable {
    static final Path FILE = Path.of("lesson05.db");

    private final Path file;
    private final Connection database;

    Backlog(Path file) {
        this.file = file;
        try {
            // synchronous=FULL: a commit returns only after an fsync.
            database = DriverManager.getConnection(
                    "jdbc:sqlite:" + file.toUri() + "?journal_mode=WAL&synchronous=FULL&busy_timeout=10000");
        } catch (SQLException e) {
            throw failure(e);
        }
        commit("CREATE TABLE IF NOT EXISTS backlog (position INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT, text TEXT)");
    }

    /** Returns only once the order is committed. */
    void add(Order order) {
        commit("INSERT INTO backlog (id, text) VALUES (?, ?)", order.id(), order.text());
    }

    /** Works on the oldest order and only then deletes it, just as a consumer acks. False if there is none. */
    boolean drainOne(Consumer<Order> work) {
        long position;
        Order order;
        try (Statement query = database.createStatement();
                ResultSet oldest =
                        query.executeQuery("SELECT position, id, text FROM backlog ORDER BY position LIMIT 1")) {
            if (!oldest.next()) {
                return false;
            }
            position = oldest.getLong("position");
            order = new Order(oldest.getString("id"), oldest.getString("text"));
        } catch (SQLException e) {
            throw failure(e);
        }
        work.accept(order);
        commit("DELETE FROM backlog WHERE position = ?", position);
        return true;
    }

    @Override
    public void close() throws SQLException {
        database.close();
    }

    private void commit(String sql, Object... values) {
        try (PreparedStatement statement = database.prepareStatement(sql)) {
            for (int i = 0; i < values.length; i++) {
                statement.setObject(i + 1, values[i]);
            }
            statement.executeUpdate();
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    private Problem failure(SQLException e) {
        return new Problem(
                "SQLite could not use " + file + ": " + e.getMessage(),
                "check that it is a SQLite file, that you may write there, and that the disk has room",
                e);
    }
}
