package workshop.payments;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import workshop.lab.ExerciseCheck;
import workshop.lab.Sandbox;
import workshop.payments.trial.Stages;

/** The service retries with growing waits, holds up no other order, and gives up in the end. */
@ExerciseCheck
class Stage4Check {
    @Test
    @Timeout(Stages.TIMEOUT_SECONDS)
    void theServicePasses(Sandbox lab) throws Exception {
        Stages.judge(4, lab);
    }
}
