package workshop.idempotency.outbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import workshop.common.ConfirmedPublisher;
import workshop.common.Outcome;
import workshop.common.Program;
import workshop.idempotency.Database;
import workshop.idempotency.Topology;

/** Moves events from the outbox to RabbitMQ. A crash can make it send one twice, but never lose one. */
public final class Relay {
    private static final String UNSENT = "SELECT id, body FROM outbox ORDER BY written_at LIMIT 500";

    private record Row(String id, String body) {}

    private Relay() {}

    public static void main(String[] args) {
        Program.run(broker -> {
            try (Connection connection = broker.connectPublisher("lesson07 declarations")) {
                Topology.declareQueue(connection.createChannel(), Topology.ORDERS);
            }
            try (Database database = Database.at(Database.FILE);
                    ConfirmedPublisher publisher = new ConfirmedPublisher(broker, "lesson07 relay")) {
                System.out.println("Waiting for events in the outbox. Ctrl-C stops.");
                Duration pause = Duration.ZERO;
                while (Program.stillRunningAfter(pause)) {
                    pause = Duration.ofMillis(relay(database, publisher, System.out::println) == 0 ? 200 : 0);
                }
            } catch (SQLException e) {
                throw Database.problem(e);
            }
        });
    }

    /** Publishes the oldest events, and returns how many it marked as sent. The others stay for the next round. */
    public static int relay(Database database, ConfirmedPublisher publisher, Consumer<String> progress) throws SQLException {
        List<Row> rows = database.transaction(
                sql -> Database.query(sql, UNSENT, row -> new Row(row.getString(1), row.getString(2))));
        if (rows.isEmpty()) {
            return 0;
        }
        progress.accept("Publishing " + rows.size());
        Map<String, CompletableFuture<Outcome>> outcomes = new LinkedHashMap<>();
        for (Row row : rows) {
            outcomes.put(
                    row.id(),
                    publisher.publish("", Topology.ORDERS, row.id(), row.body().getBytes(UTF_8)));
        }
        List<String> confirmed = new ArrayList<>();
        outcomes.forEach((id, outcome) -> {
            if (outcome.join().isConfirmed()) {
                confirmed.add(id);
            } else {
                progress.accept("Keeping " + id + ": " + outcome.join().reason());
            }
        });
        progress.accept("Confirmed " + confirmed.size());
        int marked = database.transaction(sql -> markAsSent(sql, confirmed));
        progress.accept("Marked as sent " + marked);
        return marked;
    }

    /** Deleting the row is the mark, which also keeps the outbox small. */
    private static int markAsSent(java.sql.Connection sql, List<String> ids) throws SQLException {
        int marked = 0;
        for (String id : ids) {
            marked += Database.update(sql, "DELETE FROM outbox WHERE id = ?", id);
        }
        return marked;
    }
}
