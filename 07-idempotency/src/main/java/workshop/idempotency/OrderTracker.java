package workshop.idempotency;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import workshop.common.Program;
import workshop.idempotency.OrderEvent.State;
import workshop.idempotency.ordering.EventConsumer;
import workshop.idempotency.sql.SqlErrors;
import workshop.idempotency.sql.Table;

/** Takes each order through its states once and in order, however its events arrive. */
public final class OrderTracker {
    public static final List<Table> TABLES = List.of(
            new Table("order_states", "CREATE TABLE order_states (order_id TEXT PRIMARY KEY, state TEXT NOT NULL)"),
            new Table("order_history", "CREATE TABLE order_history (order_id TEXT NOT NULL, state TEXT NOT NULL)"),
            new Table(
                    "order_events",
                    "CREATE TABLE order_events (order_id TEXT, step TEXT, PRIMARY KEY (order_id, step))"));

    private static final String REMEMBER =
            "INSERT INTO order_events (order_id, step) VALUES (?, ?) ON CONFLICT DO NOTHING";
    private static final String HEARD = "SELECT step FROM order_events WHERE order_id = ?";
    private static final String LOCK = """
            INSERT INTO order_states (order_id, state) VALUES (?, 'NEW')
            ON CONFLICT (order_id) DO UPDATE SET state = order_states.state RETURNING state""";
    private static final String SET_STATE = "UPDATE order_states SET state = ? WHERE order_id = ?";
    private static final String ADD_HISTORY = "INSERT INTO order_history (order_id, state) VALUES (?, ?)";

    private OrderTracker() {}

    public static void main(String[] args) {
        Program.run(broker -> {
            try (Database database = Database.fromEnvironment().withTables(TABLES)) {
                EventConsumer.consumeUntilCtrlC(
                        broker,
                        Topology.ORDERS,
                        e -> e.getCause() instanceof SQLException,
                        text -> track(database, text));
            }
        });
    }

    private static void track(Database database, String text) {
        OrderEvent event = OrderEvent.from(text);
        try {
            List<State> entered = database.transaction(sql -> apply(sql, event));
            System.out.println(event.text() + ": " + (entered.isEmpty() ? "no change" : "entered " + entered));
        } catch (SQLException e) {
            if (SqlErrors.blamesTheData(e)) {
                throw new IllegalArgumentException("the database refused it: " + SqlErrors.describe(e), e);
            }
            throw SqlErrors.problem(e); // not this event's fault, so the consumer waits and tries it again
        }
    }

    /** Returns the states entered: none for a repeat or an early event, and several once a gap is filled. */
    public static List<State> apply(Connection sql, OrderEvent event) throws SQLException {
        State current = lock(sql, event.order());
        Database.update(sql, REMEMBER, event.order(), event.state().name()); // an early event waits here
        List<State> heard = Database.query(sql, HEARD, row -> State.valueOf(row.getString(1)), event.order());
        SqlErrors.requireWritten(heard.contains(event.state()), "order_events");
        List<State> entered = new ArrayList<>();
        for (State next : State.values()) {
            if (next.stepsAfter(current) == 1 && heard.contains(next)) {
                enter(sql, event.order(), next);
                entered.add(next);
                current = next;
            }
        }
        return entered;
    }

    /** Returns the order's state. Writing to its row makes other consumers wait until this transaction ends. */
    public static State lock(Connection sql, String order) throws SQLException {
        List<State> rows = Database.query(sql, LOCK, row -> State.valueOf(row.getString(1)), order);
        SqlErrors.requireWritten(!rows.isEmpty(), "order_states");
        return rows.get(0);
    }

    /** Sets the state, and has its effect: a line in the history that the customer sees. */
    public static void enter(Connection sql, String order, State state) throws SQLException {
        SqlErrors.requireWritten(Database.update(sql, SET_STATE, state.name(), order) == 1, "order_states");
        SqlErrors.requireWritten(Database.update(sql, ADD_HISTORY, order, state.name()) == 1, "order_history");
    }
}
