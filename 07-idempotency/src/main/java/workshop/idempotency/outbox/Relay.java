package workshop.idempotency.outbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.rabbitmq.client.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import workshop.common.ConfirmedPublisher;
import workshop.common.Outcome;
import workshop.common.Program;
import workshop.idempotency.Database;
import workshop.idempotency.Topology;
import workshop.idempotency.outbox.Outbox.Row;
import workshop.idempotency.sql.PatientDatabase;
import workshop.idempotency.sql.SqlErrors;

/** Moves events from the outbox to RabbitMQ. A crash can make it send one twice, but never lose one. */
public final class Relay {
    private static final int ROWS_AT_ONCE = 500;

    private Relay() {}

    public static void main(String[] args) {
        Program.run(broker -> {
            try (Connection connection = broker.connectPublisher("lesson07 declarations")) {
                Topology.declareQueue(connection.createChannel(), Topology.ORDERS);
            }
            try (Database database = Database.fromEnvironment().withTables(Outbox.TABLES);
                    ConfirmedPublisher publisher = new ConfirmedPublisher(broker, "lesson07 relay")) {
                System.out.println("Waiting for events in the outbox. Ctrl-C stops.");
                BooleanSupplier ctrlC = () -> !Program.stillRunningAfter(Duration.ZERO);
                Duration pause = Duration.ZERO;
                while (Program.stillRunningAfter(pause)) {
                    int sent = relay(database, publisher, System.out::println, ctrlC);
                    pause = Duration.ofMillis(sent == 0 ? 200 : 0);
                }
            } catch (SQLException e) {
                throw SqlErrors.problem(e);
            }
        });
    }

    /** One round that throws at once if the database fails. */
    public static int relay(Database database, ConfirmedPublisher publisher, Consumer<String> progress)
            throws SQLException {
        return relay(database, publisher, progress, () -> true);
    }

    /**
     * One round: publishes the events that are due, and returns how many it marked as sent. Call it again and again,
     * with a pause after it returns 0. Any number of relays may do so. It needs {@link Outbox#TABLES}. While the
     * database fails it waits, until told to give up: starting the round again would publish its events again.
     */
    public static int relay(
            Database database, ConfirmedPublisher publisher, Consumer<String> progress, BooleanSupplier giveUp)
            throws SQLException {
        PatientDatabase patient = new PatientDatabase(database, failure -> true, giveUp);
        RelayLease lease = new RelayLease();
        if (patient.transaction(sql -> Outbox.due(sql, 1)).isEmpty()) {
            return 0;
        } else if (!patient.transaction(lease::take)) {
            lease.letTheHolderCatchUp(giveUp);
            return 0;
        }
        List<Row> rows = patient.transaction(sql -> Outbox.due(sql, ROWS_AT_ONCE));
        if (rows.isEmpty()) { // another relay sent them just before we got the lease
            patient.transaction(lease::release);
            return 0;
        }
        progress.accept("Publishing " + rows.size());
        List<CompletableFuture<Outcome>> outcomes = rows.stream()
                .map(row -> publisher.publish(
                        "", Topology.ORDERS, row.id(), row.body().getBytes(UTF_8)))
                .toList();
        while (!allAnsweredInASecond(outcomes)) {
            patient.transaction(lease::take); // we are still at work, so extend it
        }

        List<Row> confirmed = new ArrayList<>();
        List<Row> refused = new ArrayList<>();
        String example = "";
        for (int i = 0; i < rows.size(); i++) {
            Outcome outcome = outcomes.get(i).join();
            switch (outcome.status()) {
                case CONFIRMED -> confirmed.add(rows.get(i));
                case REFUSED, UNROUTABLE -> refused.add(rows.get(i));
                case UNKNOWN -> {} // RabbitMQ is away, which is not this row's fault: it keeps its place
            }
            if (!outcome.isConfirmed() && example.isEmpty()) {
                example = rows.get(i).id() + ": " + outcome.reason();
            }
        }
        progress.accept("Confirmed " + confirmed.size()
                + (example.isEmpty() ? "" : ". Keeping " + (rows.size() - confirmed.size()) + ", such as " + example));

        patient.transaction(sql -> {
            Outbox.markAsSent(sql, confirmed);
            Outbox.postpone(sql, refused);
            return lease.release(sql);
        });
        if (!confirmed.isEmpty()) {
            progress.accept("Marked as sent " + confirmed.size());
        }
        return confirmed.size();
    }

    private static boolean allAnsweredInASecond(List<CompletableFuture<Outcome>> outcomes) {
        return CompletableFuture.allOf(outcomes.toArray(CompletableFuture<?>[]::new))
                .thenApply(answered -> true)
                .completeOnTimeout(false, 1, SECONDS)
                .join();
    }
}
