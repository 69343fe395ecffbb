package workshop.deadletter;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import workshop.deadletter.solution.GracePeriod;
import workshop.lab.Sandbox;

class GracePeriodSolutionTest extends GracePeriodCheck {
    @Override
    Answer answer() {
        return GracePeriod::declare;
    }

    @Test
    void theQueueWithNoDeadLetterExchangeIsClassicWhateverTheDefault(Sandbox lab) throws Exception {
        lab.node().run("rabbitmqctl", "update_vhost_metadata", lab.vhost(), "--default-queue-type", "quorum");

        answer().declare(lab.channel(), Duration.ofMinutes(1), 10);

        assertThat(lab.management().getQueue(lab.vhost(), GracePeriod.OVER).getType())
                .isEqualTo("classic");
    }
}
