package workshop.payments;

import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import workshop.lab.ExerciseCheck;
import workshop.lab.Sandbox;
import workshop.payments.trial.Service;
import workshop.payments.trial.Stages;

/** The solution passes each stage. {@link ManySeeds} tries other seeds. */
class PaymentServiceSolutionTest {
    private static final long SEED = 1;

    @Nested
    @ExerciseCheck
    class OnOneNode {
        @Test
        @Timeout(Stages.TIMEOUT_SECONDS)
        void theSolutionPassesStagesOneToFive(Sandbox lab) throws Exception {
            Stages.play(1, 5, Service.solution(), SEED, lab);
        }
    }

    @Nested
    @ExerciseCheck(nodes = 3)
    class OnACluster {
        @Test
        @Timeout(Stages.TIMEOUT_SECONDS)
        void theSolutionPassesStageSix(Sandbox lab) throws Exception {
            Stages.play(6, 6, Service.solution(), SEED, lab);
        }
    }
}
