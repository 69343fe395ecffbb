package workshop.idempotency.sql;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Properties;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import workshop.common.Problem;
import workshop.idempotency.Database.Work;

/** One connection to a JDBC URL. It is opened when first needed, and again after a failure. */
public final class KeptConnection implements Connections {
    private static final String HOST = "(?:[\\w.-]+|\\[[\\p{XDigit}:.]+])(?::\\d{1,5})?";
    private static final String NAME = "(?:[^/?@&;=%]|%\\p{XDigit}{2})*+";
    /** A value that holds "password=" has the wrong separator in it, and the server's answer would quote it. */
    private static final String OPTION = "\\w+=(?:(?!password=)[^&%]|%\\p{XDigit}{2})*+";

    private static final Pattern POSTGRES_URL = Pattern.compile(
            "jdbc:postgresql:(?://%1$s(?:,%1$s)*/)?%2$s(?:\\?(?:%3$s(?:&|$))*)?".formatted(HOST, NAME, OPTION));

    private final String url;
    private final boolean postgres;
    private @Nullable Connection connection;

    /** Refuses a malformed URL here, because JDBC and its drivers would quote it, with the password. */
    public KeptConnection(String url) {
        this.url = url;
        postgres = url.startsWith("jdbc:postgresql:");
        if (postgres && !POSTGRES_URL.matcher(url).matches()) {
            throw badUrl("cannot be read");
        }
        try {
            DriverManager.getDriver(url);
        } catch (SQLException e) {
            throw badUrl("is not a JDBC URL that a driver on the class path takes");
        }
    }

    @Override
    public synchronized <R extends @Nullable Object> R lend(Work<Connection, R> work) throws SQLException {
        try {
            Connection kept = connection;
            return work.with(kept == null || kept.isClosed() ? open() : kept);
        } catch (SQLException e) {
            if (!SqlErrors.blamesTheData(e) && !SqlErrors.isMissingTable(e)) {
                close(); // after a failover, the same address may lead to another server
            }
            throw e;
        }
    }

    private Connection open() throws SQLException {
        Properties settings = new Properties();
        if (postgres) {
            // The URL's own options win over these two.
            settings.setProperty("socketTimeout", Integer.toString(TIMEOUT_SECONDS));
            settings.setProperty("loginTimeout", Integer.toString(TIMEOUT_SECONDS / 2));
        } else {
            settings.setProperty("journal_mode", "WAL");
            settings.setProperty("synchronous", "FULL"); // a commit is on disk before it returns
            settings.setProperty("busy_timeout", "3000");
        }
        Connection opened = DriverManager.getConnection(url, settings);
        connection = opened;
        return opened;
    }

    private static Problem badUrl(String reason) {
        return new Problem(
                "DATABASE_URL " + reason + ".",
                "write it as jdbc:postgresql://host:5432/database?user=name&password=secret or as jdbc:sqlite:file;"
                        + " in a password, write & as %26, + as %2B and % as %25");
    }

    @Override
    public synchronized void close() {
        try (Connection unused = connection) {
            connection = null;
        } catch (SQLException e) {
            LoggerFactory.getLogger(KeptConnection.class).debug("The connection was broken already", e);
        }
    }
}
