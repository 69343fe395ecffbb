package workshop.payments;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import workshop.lab.ExerciseCheck;
import workshop.lab.Sandbox;
import workshop.payments.trial.Stages;

/** The service loses no order and no receipt when it is killed. */
@ExerciseCheck
class Stage2Check {
    @Test
    @Timeout(Stages.TIMEOUT_SECONDS)
    void theServicePasses(Sandbox lab) throws Exception {
        Stages.judge(2, lab);
    }
}
