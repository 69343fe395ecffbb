package workshop.durability.spill;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** The settings and the table of a backlog's SQLite file. */
final class BacklogFile {
    private BacklogFile() {}

    static Connection open(Path file) throws SQLException {
        // synchronous=FULL: a commit returns only after an fsync.
        Connection database = DriverManager.getConnection(
                "jdbc:sqlite:" + file.toUri() + "?journal_mode=WAL&synchronous=FULL&busy_timeout=500");
        try (Statement statement = database.createStatement()) {
            statement.execute("BEGIN IMMEDIATE"); // two programs may start at the same moment
            statement.execute("CREATE TABLE IF NOT EXISTS backlog "
                    + "(position INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT, body BLOB, properties BLOB)");
            if (hasTextColumn(statement)) {
                statement.execute("ALTER TABLE backlog RENAME COLUMN text TO body");
                statement.execute("ALTER TABLE backlog ADD COLUMN properties BLOB");
            }
            statement.execute("COMMIT");
            return database;
        } catch (SQLException e) {
            database.close(); // rolls back
            throw e;
        }
    }

    /** An older file has only an id and a text in each row. SQLite keeps bytes unchanged in a text column too. */
    private static boolean hasTextColumn(Statement statement) throws SQLException {
        try (ResultSet column =
                statement.executeQuery("SELECT 1 FROM pragma_table_info('backlog') WHERE name = 'text'")) {
            return column.next();
        }
    }
}
