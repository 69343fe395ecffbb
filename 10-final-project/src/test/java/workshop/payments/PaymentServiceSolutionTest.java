package workshop.payments;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import workshop.lab.ExerciseCheck;
import workshop.lab.Sandbox;
import workshop.lab.server.Node;
import workshop.payments.trial.Score;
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

        @Test
        @Timeout(Stages.TIMEOUT_SECONDS)
        void itsScoreIsMeasuredAcrossTheDeathOfItsNode(Sandbox lab) throws Exception {
            long began = System.nanoTime();
            Score score = Score.of(Service.solution(), /* backlog= */ 100, lab);
            Duration whole = Duration.ofNanos(System.nanoTime() - began);

            assertThat(lab.nodes()).filteredOn(Node::isRunning).hasSize(2);
            assertThat(score.ordersASecond()).isGreaterThanOrEqualTo(100_000 / whole.toMillis());
            assertThat(score.longestStall()).isPositive().isLessThan(whole);
        }
    }
}
