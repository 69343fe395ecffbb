package workshop.payments;

import java.util.stream.LongStream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import workshop.lab.ExerciseCheck;
import workshop.lab.Sandbox;
import workshop.lab.answer.Options;
import workshop.payments.trial.Service;
import workshop.payments.trial.Stages;

/** The solution on a cluster, with {@code -Dworkshop.seeds} seeds in a row. It takes minutes, so it runs only when named. */
@ExerciseCheck(nodes = 3)
class ManySeeds {
    static LongStream seeds() {
        long first = Options.seed().orElse(1);
        return LongStream.range(first, first + Integer.getInteger("workshop.seeds", 20));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    @Timeout(Stages.TIMEOUT_SECONDS)
    void theSolutionPassesAllSixStages(long seed, Sandbox lab) throws Exception {
        Stages.play(1, 6, Service.solution(), seed, lab);
    }
}
