package workshop.idempotency;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import workshop.idempotency.exercise.Fulfilment;
import workshop.lab.ExerciseCheck;
import workshop.lab.Sandbox;

@ExerciseCheck
class FulfilmentCheck {
    interface Answer {
        void apply(Connection sql, OrderEvent event) throws SQLException;
    }

    Answer answer() {
        return Fulfilment::apply;
    }

    @Test
    void entersEachStateOnceWhateverIsRepeated(Sandbox lab) throws Exception {
        Database database = Engine.SQLITE.open(lab, OrderTracker.TABLES);
        Map<String, List<String>> arrivals = new LinkedHashMap<>();
        arrivals.put("order-1", List.of("CREATED", "PAID", "PAID", "SHIPPED"));
        arrivals.put("order-2", List.of("CREATED", "PAID", "SHIPPED", "PAID", "CREATED", "SHIPPED"));

        for (Map.Entry<String, List<String>> order : arrivals.entrySet()) {
            for (String state : order.getValue()) {
                Throwable thrown = apply(database, order.getKey() + " " + state);
                assertThat(thrown)
                        .withFailMessage(
                                "%s %s threw %s%nThat parks the event. A repeat is normal: return, so that it is acked.",
                                order.getKey(), state, thrown)
                        .isNull();
            }
            List<String> history = Engine.SQLITE.history(database, order.getKey());
            assertThat(history)
                    .withFailMessage(
                            "The events were %s, and the order went through %s.%n%s",
                            order.getValue(),
                            history,
                            history.size() > 3
                                    ? "A repeat entered its state again. Only the very next state may be entered."
                                    : "Each state must still be entered, once.")
                    .containsExactly("CREATED", "PAID", "SHIPPED");
        }

        assertThat(apply(database, "order-3 SHIPPED"))
                .withFailMessage(
                        "SHIPPED came for an order that is not paid, and would have been acked.%nKeep throwing for that, so that it is parked.")
                .isNotNull();
    }

    private Throwable apply(Database database, String text) {
        return catchThrowable(() -> database.transaction(sql -> {
            answer().apply(sql, OrderEvent.from(text));
            return null;
        }));
    }
}
