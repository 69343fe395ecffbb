package workshop.lab.server;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.UUID;

/** A PostgreSQL server. */
public final class Postgres extends Server {
    /** The superuser. There is a database of the same name. */
    record Login(String user, String password) {}

    /** For a throwaway server. Only this JVM knows the password. */
    static final Login PRIVATE = new Login("postgres", UUID.randomUUID().toString());
    /** For {@code ./workshop up}, as in compose.yaml. */
    static final Login KEPT = new Login("workshop", "workshop");

    /** Its length, protocol version 3.0, and the user. A server that is still starting answers with an error. */
    private static final String STARTUP_MESSAGE = "\0\0\0\27" + "\0\3\0\0" + "user\0postgres\0\0";

    private static final int AUTHENTICATION_REQUEST = 'R';

    Postgres(Host host, int port) {
        super("postgres", host, port, STARTUP_MESSAGE, AUTHENTICATION_REQUEST);
    }

    /** The JDBC URL of a throwaway server's database, as the superuser, through its own port or that of a link. */
    public static String url(int port, String database) {
        return "jdbc:postgresql://" + Ports.HOST + ":" + port + "/" + database + "?user=" + PRIVATE.user()
                + "&password=" + PRIVATE.password();
    }

    public void createDatabase(String name) {
        execute("CREATE DATABASE " + name);
    }

    public void dropDatabase(String name) {
        execute("DROP DATABASE IF EXISTS " + name + " WITH (FORCE)");
    }

    @Override
    public void awaitReady() {
        super.awaitReady();
        if (host instanceof PostgresHost process) {
            process.freeSharedMemoryOnExit();
        }
    }

    private void execute(String sql) {
        try (Connection connection = DriverManager.getConnection(url(port(), "postgres"));
                Statement statement = connection.createStatement()) {
            statement.execute(sql);
        } catch (SQLException e) {
            throw new LabException("PostgreSQL could not " + sql + ": " + e.getMessage(), e);
        }
    }
}
