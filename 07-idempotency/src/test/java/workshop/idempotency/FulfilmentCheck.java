package workshop.idempotency;

import static workshop.idempotency.Checks.thrownBy;
import static workshop.idempotency.OrderEvent.State.CREATED;
import static workshop.idempotency.OrderEvent.State.PAID;
import static workshop.idempotency.OrderEvent.State.SHIPPED;
import static workshop.lab.Require.require;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import workshop.idempotency.Checks.Moment;
import workshop.idempotency.OrderEvent.State;
import workshop.idempotency.WatchedDatabase.Hook;
import workshop.idempotency.WatchedDatabase.Race;
import workshop.idempotency.exercise.Fulfilment;
import workshop.lab.Crashes;
import workshop.lab.ExerciseCheck;
import workshop.lab.Life;
import workshop.lab.Sandbox;

/** Tries each event in each state. Then a failure, a rival consumer and a crash, at each statement and each commit. */
@ExerciseCheck
class FulfilmentCheck {
    private static final List<State> STATES = List.of(CREATED, PAID, SHIPPED);

    private Sandbox lab;
    private WatchedDatabase database;
    private Life life;
    private int orders;

    interface Answer {
        void apply(Connection sql, OrderEvent event) throws SQLException;
    }

    Class<?> answer() {
        return Fulfilment.class;
    }

    @Test
    void entersEachStateOnceAndInOrder(Sandbox lab) throws Exception {
        this.lab = lab;
        database = new WatchedDatabase(lab, OrderTracker.TABLES);
        life = new Life(lab);
        Life rival = new Life(lab);

        ignoresRepeats(life, newOrder(0), "");
        ignoresRepeats(rival, newOrder(0), "\nIt came to another consumer, so only the database can tell.");
        keepsOrdersApart();
        keepsEarlyEvents(rival, 0, List.of(PAID));
        keepsEarlyEvents(rival, 0, List.of(SHIPPED));
        keepsEarlyEvents(rival, 1, List.of(SHIPPED));
        keepsEarlyEvents(rival, 0, List.of(SHIPPED, PAID));
        for (State state : STATES) {
            for (Exception failure : WatchedDatabase.failuresAndABug()) {
                Checks.atEachMoment(chosen -> failsOnce(state, chosen, failure));
            }
            Checks.atEachMoment(chosen -> races(state, rival, chosen));
        }
        Crashes.atEveryMomentAndInTheRecovery(lab, this::survives);
    }

    private void ignoresRepeats(Life consumer, String order, String advice) throws Exception {
        for (int reached = 1; reached <= STATES.size(); reached++) {
            accept(life, order, STATES.get(reached - 1));
            expectHistory(order, reached, "Each state must still be entered, once.");
            for (State repeat : STATES.subList(0, reached)) {
                accept(consumer, order, repeat);
                expectHistory(
                        order,
                        reached,
                        "A repeat entered its state again. Only the very next state may be entered." + advice);
            }
        }
    }

    private void keepsOrdersApart() throws Exception {
        for (int reached = 1; reached <= STATES.size(); reached++) {
            for (String order : Checks.LOOK_ALIKE_IDS) {
                accept(life, order, STATES.get(reached - 1));
                expectHistory(order, reached, "Another order was in that state already. Each has a state of its own.");
            }
        }
    }

    /** The answer may throw, and the event is replayed later. Or it may save the event, as {@link OrderTracker} does. */
    private void keepsEarlyEvents(Life rival, int reached, List<State> early) throws Exception {
        String order = newOrder(reached);
        List<State> acked = new ArrayList<>();
        for (State state : early) {
            if (arrive(life, order, state, Hook.NONE) == null) {
                acked.add(state);
            }
            expectHistory(order, reached, state + " came early. Keep throwing for an event that skips a state.");
        }
        lab.journal().note(order, "another consumer gets what is missing or parked");
        for (int next = reached; next < STATES.size(); next++) {
            State state = STATES.get(next);
            if (acked.contains(state)) {
                require(
                        history(order).contains(state.name()),
                        "%s never entered %s.%nThat event came early, and was acked and forgotten. Keep throwing for it, so that it is parked.",
                        order,
                        state);
            } else {
                accept(rival, order, state);
            }
        }
        expectHistory(
                order, STATES.size(), "An early event was parked. When it was sent again, it was taken for a repeat.");
    }

    private void failsOnce(State state, Moment chosen, Exception failure) throws Exception {
        int before = STATES.indexOf(state);
        String order = newOrder(before);
        if (arrive(life, order, state, database.failing(chosen, order, failure)) == null) {
            expectHistory(
                    order,
                    before + 1,
                    "The database failed, yet apply returned, so the event was acked. Let the exception out.");
        }
        accept(life, order, state);
        expectHistory(
                order,
                before + 1,
                "The database failed, and " + state + " was sent again.\n"
                        + "A rollback undoes only what is in the transaction, so keep everything there.");
    }

    /** The rival has a copy of the event, and all the later ones. So a state that was read without the lock is old. */
    private void races(State state, Life rival, Moment chosen) throws Exception {
        int before = STATES.indexOf(state);
        String order = newOrder(before);
        Race race = database.new Race(chosen, order, () -> {
            for (State next : STATES.subList(before, STATES.size())) {
                accept(rival, order, next);
            }
        });
        Exception thrown = arrive(life, order, state, race);
        require(
                thrown == null,
                "Two consumers each held %s %s, and one threw %s%nThat parks a repeat.",
                order,
                state,
                thrown);
        race.finish();
        expectHistory(
                order,
                STATES.size(),
                "Two consumers each held a copy of " + state + ", and both saw the old state.\n"
                        + "Read the state with OrderTracker.lock, which makes the second wait.");
    }

    private void survives(Crashes crashes) throws Exception {
        String order = newOrder(1);
        crashes.run(consumer -> accept(consumer, order, PAID));
        expectHistory(
                order, 2, "The consumer crashed, and PAID came again. The state and its history must commit together.");
    }

    /** An order that has gone through so many states. The quote breaks SQL that is put together from text. */
    private String newOrder(int reached) throws Exception {
        String order = "o'hara-" + ++orders;
        for (State state : STATES.subList(0, reached)) {
            accept(life, order, state);
        }
        return order;
    }

    private void accept(Life consumer, String order, State state) throws Exception {
        boolean isRepeat = history(order).contains(state.name());
        Exception thrown = arrive(consumer, order, state, Hook.NONE);
        require(
                thrown == null,
                "%s got %s, and apply threw %s%nThat parks the event. %s",
                order,
                state,
                thrown,
                isRepeat
                        ? "A repeat is normal: return, so that it is acked."
                        : "It is the next one, so enter its state.");
    }

    /** Returns what the answer threw. The story of an order has one line for each event, and none for a statement. */
    private Exception arrive(Life consumer, String order, State state, Hook hook) throws Exception {
        Exception thrown =
                thrownBy(() -> database.watched(consumer, "statements", hook).transaction(sql -> {
                    consumer.load(Answer.class, answer()).apply(sql, new OrderEvent(order, state));
                    return null;
                }));
        lab.journal()
                .note(order, state + " is " + (thrown == null ? "acked" : "parked") + "; history: " + history(order));
        return thrown;
    }

    private void expectHistory(String order, int reached, String why) throws SQLException {
        List<String> due = STATES.subList(0, reached).stream().map(State::name).toList();
        require(history(order).equals(due), "%s went through %s, and not %s.%n%s", order, history(order), due, why);
        List<String> state =
                database.column("SELECT state FROM order_states WHERE order_id = ? AND state <> 'NEW'", order);
        require(
                state.equals(due.subList(Math.max(0, reached - 1), reached)),
                "%s went through %s, yet its state is %s.%nChange both together, with OrderTracker.enter, or neither.",
                order,
                due,
                state.isEmpty() ? State.NEW : state.get(0));
    }

    private List<String> history(String order) throws SQLException {
        return database.column("SELECT state FROM order_history WHERE order_id = ? ORDER BY rowid", order);
    }
}
