package workshop.payments;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import workshop.lab.ExerciseCheck;
import workshop.lab.Sandbox;
import workshop.payments.trial.Stages;

/** The service does all of that on a cluster, through faults, and stops cleanly. */
@ExerciseCheck(nodes = 3)
class Stage6Check {
    @Test
    @Timeout(Stages.TIMEOUT_SECONDS)
    void theServicePasses(Sandbox lab) throws Exception {
        Stages.judge(6, lab);
    }
}
