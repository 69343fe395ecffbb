package workshop.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.SocketTimeoutException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

/** The lab's PostgreSQL, and its faults. */
@LabTest
class PostgresTest {
    @Test
    void eachSandboxHasAnEmptyDatabaseOfItsOwn(Sandbox lab) throws Exception {
        Connection mine = connect(lab, lab.postgresUrl());
        execute(mine, "CREATE TABLE orders (id int)");

        try (Sandbox other = Sandbox.open(1)) {
            Connection theirs = connect(other, other.postgresUrl());
            assertThat(ask(theirs, "SELECT to_regclass('orders')")).isNull();
        }
        assertThat(ask(mine, "SELECT count(*) FROM orders")).isEqualTo("0");
        assertThat(ask(mine, "SHOW is_superuser")).isEqualTo("on");
        assertThatThrownBy(() -> connect(lab, lab.postgresUrl() + "-wrong"))
                .hasMessageContaining("password authentication failed");
    }

    @Test
    void aKillEndsABusyConnectionAndKeepsWhatWasCommitted(Sandbox lab) throws Exception {
        Connection watcher = connect(lab, lab.postgresUrl());
        execute(watcher, "CREATE TABLE orders AS SELECT 7 AS id");
        Connection busy = connect(lab, lab.postgresUrl());
        // A process that only computes never notices that its parent has died.
        FutureTask<Boolean> endless = new FutureTask<>(() -> execute(busy, "DO 'BEGIN LOOP END LOOP; END'"));
        new Thread(endless).start();
        Wait.until(
                "the loop runs",
                () -> "1".equals(ask(watcher, "SELECT count(*) FROM pg_stat_activity WHERE query LIKE 'DO %'")));

        lab.postgres().kill();

        Wait.until("the busy connection is lost", endless::isDone);
        assertThatThrownBy(endless::get).hasCauseInstanceOf(SQLException.class);
        lab.postgres().start();
        assertThat(ask(connect(lab, lab.postgresUrl()), "SELECT id FROM orders"))
                .isEqualTo("7");
    }

    @Test
    void aCleanStopSendsItsClientsAway(Sandbox lab) throws Exception {
        Connection idle = connect(lab, lab.postgresUrl());

        lab.postgres().stop();

        assertThat(lab.postgres().log()).contains("received fast shutdown request", "database system is shut down");
        assertThat(idle.isValid(30)).isFalse();
    }

    @Test
    void aFreezeSilencesOpenConnectionsUntilTheThaw(Sandbox lab) throws Exception {
        Connection impatient = connect(lab, lab.postgresUrl());
        Connection patient = connect(lab, lab.postgresUrl());
        impatient.setNetworkTimeout(Runnable::run, 500);

        lab.postgres().freeze();
        assertThatThrownBy(() -> ask(impatient, "SELECT 1")).hasRootCauseInstanceOf(SocketTimeoutException.class);
        lab.postgres().thaw();

        assertThat(ask(patient, "SELECT 1")).isEqualTo("1");
    }

    @Test
    void aLinkToItCanBeCut(Sandbox lab) throws Exception {
        Link link = lab.link(lab.postgres());
        Connection linked = connect(lab, lab.postgresUrl(link.port()));
        assertThat(ask(linked, "SELECT 1")).isEqualTo("1");

        link.cut();

        assertThat(linked.isValid(30)).isFalse();
    }

    private static Connection connect(Sandbox lab, String url) throws SQLException {
        return lab.closeLater(DriverManager.getConnection(url));
    }

    private static boolean execute(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            return statement.execute(sql);
        }
    }

    private static String ask(Connection connection, String query) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(query)) {
            rows.next();
            return rows.getString(1);
        }
    }
}
