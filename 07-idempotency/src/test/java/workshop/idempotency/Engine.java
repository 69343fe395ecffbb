package workshop.idempotency;

import java.io.IOException;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import workshop.idempotency.sql.Table;
import workshop.lab.Child;
import workshop.lab.Sandbox;

/** The two databases that the SQL proofs run on. */
enum Engine {
    SQLITE,
    POSTGRES;

    String url(Sandbox lab) {
        return this == SQLITE ? "jdbc:sqlite:" + lab.folder().resolve(Database.FILE) : lab.postgresUrl();
    }

    Database open(Sandbox lab, List<Table> tables) {
        return lab.closeLater(Database.at(url(lab))).withTables(tables);
    }

    /** On SQLite the main is told no database, so that it takes its default. */
    Child launch(Sandbox lab, String label, String rabbitUrl, Class<?> main, String... arguments) throws IOException {
        return launchAt(this == SQLITE ? "" : url(lab), lab, label, rabbitUrl, main, arguments);
    }

    /** A killed JVM leaves SQLite's unpacked library behind, so each gets a folder that the lab deletes. */
    static Child launchAt(
            String databaseUrl, Sandbox lab, String label, String rabbitUrl, Class<?> main, String... arguments)
            throws IOException {
        String own = Files.createTempDirectory(lab.folder(), "sqlite").toString();
        Map<String, String> settings = Map.of(
                "RABBITMQ_URL", rabbitUrl, "DATABASE_URL", databaseUrl, "-Dorg.sqlite.tmpdir", own, "-Xmx128m", "");
        return lab.launch(label, settings, main, arguments);
    }

    void execute(Sandbox lab, String statements) throws SQLException {
        try (Connection sql = DriverManager.getConnection(url(lab));
                Statement statement = sql.createStatement()) {
            statement.executeUpdate(statements);
        }
    }

    /** Keeps every other connection from writing to the table until it is closed. */
    AutoCloseable lock(Sandbox lab, String table) throws SQLException {
        Connection sql = lab.closeLater(DriverManager.getConnection(url(lab)));
        Database.update(sql, this == SQLITE ? "BEGIN IMMEDIATE" : "BEGIN; LOCK " + table + " IN EXCLUSIVE MODE");
        return sql;
    }

    /** Adds a trigger that raises an error, on an event such as {@code INSERT ON balances}. */
    void refuse(Sandbox lab, String event, String condition) throws SQLException {
        execute(lab, (this == SQLITE ? """
                        CREATE TRIGGER refuse BEFORE %s WHEN %s BEGIN SELECT RAISE(ABORT, 'not allowed'); END
                        """ : """
                        CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ''not allowed''; END';
                        CREATE TRIGGER refuse BEFORE %s FOR EACH ROW WHEN (%s) EXECUTE FUNCTION refuse()
                        """).formatted(event, condition));
    }

    /** Adds a trigger that skips the row, with no error. */
    void skip(Sandbox lab, String event) throws SQLException {
        String sqlite = "CREATE TRIGGER refuse BEFORE %s BEGIN SELECT RAISE(IGNORE); END";
        String postgres = """
                CREATE OR REPLACE FUNCTION skip() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
                CREATE TRIGGER refuse BEFORE %s FOR EACH ROW EXECUTE FUNCTION skip()""";
        execute(lab, (this == SQLITE ? sqlite : postgres).formatted(event));
    }

    /** Removes either trigger. */
    void allow(Sandbox lab, String table) throws SQLException {
        execute(lab, "DROP TRIGGER refuse" + (this == POSTGRES ? " ON " + table : ""));
    }

    /** The states that an order went through. Both databases number the rows of a table that is only added to. */
    List<String> history(Database database, String order) throws SQLException {
        String rowNumber = this == SQLITE ? "rowid" : "ctid";
        return Bank.column(database, "SELECT state FROM order_history WHERE order_id = ? ORDER BY " + rowNumber, order);
    }
}
