package workshop.payments;

import java.util.Locale;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestReporter;
import org.junit.jupiter.api.Timeout;
import workshop.lab.ExerciseCheck;
import workshop.lab.Sandbox;
import workshop.payments.trial.Score;
import workshop.payments.trial.Service;
import workshop.payments.trial.Stages;

/** A finished service beside the solution, on the same cluster. It is for interest, and never a pass mark. */
@ExerciseCheck(nodes = 3)
@Timeout(Stages.TIMEOUT_SECONDS)
class ScoreCard {
    private static final int BACKLOG = 500;
    private static final String COLUMNS = "%-14s%17s%16s";

    @Test
    @Order(1)
    void yours(Sandbox lab, TestReporter card) throws Exception {
        Score score = Score.of(Service.ofTheLearner(), BACKLOG, lab);
        card.publishEntry(COLUMNS.formatted("Service", "Orders a second", "Longest stall"));
        card.publishEntry(row("yours", score));
    }

    @Test
    @Order(2)
    void theSolution(Sandbox lab, TestReporter card) throws Exception {
        card.publishEntry(row("the solution", Score.of(Service.solution(), BACKLOG, lab)));
    }

    private static String row(String name, Score score) {
        String stall = String.format(Locale.ROOT, "%.1f s", score.longestStall().toMillis() / 1_000.0);
        return COLUMNS.formatted(name, score.ordersASecond(), stall);
    }
}
