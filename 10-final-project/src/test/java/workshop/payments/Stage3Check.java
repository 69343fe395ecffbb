package workshop.payments;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import workshop.lab.ExerciseCheck;
import workshop.lab.Sandbox;
import workshop.payments.trial.Stages;

/** The service parks what can never work, with the reason. */
@ExerciseCheck
class Stage3Check {
    @Test
    @Timeout(Stages.TIMEOUT_SECONDS)
    void theServicePasses(Sandbox lab) throws Exception {
        Stages.judge(3, lab);
    }
}
