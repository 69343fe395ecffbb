package workshop.durability.spill;

import com.rabbitmq.client.AMQP;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Optional;
import org.sqlite.SQLiteErrorCode;
import workshop.common.Problem;

/** Messages put aside in a SQLite file, byte for byte. Each call is its own transaction. For one thread at a time. */
public final class Backlog implements AutoCloseable {
    public static final Path FILE = Path.of("lesson05.db");

    @SuppressWarnings("ArrayRecordComponent") // never compared
    public record Row(long position, AMQP.BasicProperties properties, byte[] body) {}

    private final Path file;
    private final Connection database;

    public Backlog(Path file) {
        this.file = file;
        try {
            database = BacklogFile.open(file);
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    /** Whether a call failed only because another program holds the file's lock. It is then safe to call again. */
    public static boolean isLocked(Exception e) {
        return e.getCause() instanceof SQLException cause && isBusy(cause);
    }

    private static boolean isBusy(SQLException e) {
        return e.getErrorCode() == SQLiteErrorCode.SQLITE_BUSY.code;
    }

    /**
     * Returns only once the message is committed.
     *
     * @throws IllegalArgumentException if its properties cannot be stored unchanged
     */
    public void add(AMQP.BasicProperties properties, byte[] body) {
        byte[] encoded = StoredProperties.encode(properties);
        try (PreparedStatement insert =
                database.prepareStatement("INSERT INTO backlog (id, properties, body) VALUES (?, ?, ?)")) {
            insert.setString(1, properties.getMessageId());
            insert.setBytes(2, encoded);
            insert.setBytes(3, body);
            insert.executeUpdate();
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    /** The oldest row behind that position. Positions start at 1. */
    public Optional<Row> after(long position) {
        try (PreparedStatement query = database.prepareStatement(
                "SELECT position, id, properties, body FROM backlog WHERE position > ? ORDER BY position LIMIT 1")) {
            query.setLong(1, position);
            try (ResultSet row = query.executeQuery()) {
                return row.next() ? Optional.of(read(row)) : Optional.empty();
            }
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    /** False if the row was gone already. */
    public boolean delete(Row row) {
        try (PreparedStatement delete = database.prepareStatement("DELETE FROM backlog WHERE position = ?")) {
            delete.setLong(1, row.position());
            return delete.executeUpdate() > 0;
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    @Override
    public void close() throws SQLException {
        database.close();
    }

    private static Row read(ResultSet row) throws SQLException {
        byte[] encoded = row.getBytes("properties"); // null in a row that is older than this column
        AMQP.BasicProperties properties = encoded == null
                ? new AMQP.BasicProperties.Builder()
                        .messageId(row.getString("id"))
                        .build()
                : StoredProperties.decode(encoded);
        return new Row(row.getLong("position"), properties, row.getBytes("body"));
    }

    private Problem failure(SQLException e) {
        return new Problem(
                "SQLite could not use " + file + ": " + e.getMessage(),
                isBusy(e)
                        ? "end the transaction of the other program that uses it"
                        : "check that it is a SQLite file, that you may write there, and that the disk has room",
                e);
    }
}
