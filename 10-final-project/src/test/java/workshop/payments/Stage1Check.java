package workshop.payments;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import workshop.lab.ExerciseCheck;
import workshop.lab.Sandbox;
import workshop.payments.trial.Stages;

/** The service declares its topology, charges each order and publishes its receipt. */
@ExerciseCheck
class Stage1Check {
    @Test
    @Timeout(Stages.TIMEOUT_SECONDS)
    void theServicePasses(Sandbox lab) throws Exception {
        Stages.judge(1, lab);
    }
}
