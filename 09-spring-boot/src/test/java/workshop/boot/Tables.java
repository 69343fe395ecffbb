package workshop.boot;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

/** A test's own look at the database, past the services' pools. */
public record Tables(Sandbox lab) {
    public JdbcTemplate sql() {
        return new JdbcTemplate(new DriverManagerDataSource(lab.postgresUrl()));
    }

    public int count(String rows) {
        return sql().queryForObject("SELECT count(*) FROM " + rows, Integer.class);
    }

    /** The order id of each payment that is booked. */
    public List<String> paid() {
        return sql().queryForList("SELECT order_id FROM payments.payments", String.class);
    }

    public void awaitPaid(String... orders) {
        Wait.untilAsserted(() -> assertThat(paid()).containsExactlyInAnyOrder(orders));
    }

    public void awaitEmptyOutbox() {
        Wait.untilAsserted(() -> assertThat(count("orders.outbox")).isZero());
    }

    /** Holds up every write to the tables until the connection is closed. */
    public Connection lock(String tables) throws SQLException {
        Connection connection = lab.closeLater(DriverManager.getConnection(lab.postgresUrl()));
        connection.setAutoCommit(false);
        connection.createStatement().execute("LOCK " + tables + " IN EXCLUSIVE MODE");
        return connection;
    }

    public void awaitHeldUp(int transactions) {
        Wait.untilAsserted(() -> assertThat(
                        count("pg_stat_activity WHERE datname = current_database() AND wait_event = 'relation'"))
                .isEqualTo(transactions));
    }
}
