package workshop.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import workshop.chaos.Slot.Kind;
import workshop.lab.LabTest;
import workshop.lab.Sandbox;

@LabTest(nodes = 3)
class ChaosTest {
    private static final List<Slot> CLIENT_FAULTS =
            List.of(new Slot(Kind.CUT_PRODUCER, 0, 1_000), new Slot(Kind.CUT_CONSUMERS, 1, 1_000));

    @Test
    void theCoursesCodeLosesNothingAndRepeatsNothing(Sandbox lab) throws Exception {
        List<Slot> schedule = List.of(
                CLIENT_FAULTS.get(0),
                CLIENT_FAULTS.get(1),
                new Slot(Kind.KILL_LEADER, 0, 3_000),
                new Slot(Kind.CUT_PRODUCER, 1, 1_000),
                new Slot(Kind.KILL_CONSUMER, 0, 1_000));

        Result result = new Experiment(lab, false, 5_000, line -> {}).run(schedule);

        assertThat(result.json())
                .matches("\\{\"orders\":5000,\"faults\":5,\"lost\":0,\"appliedTwice\":0,\"longestStallMs\":[1-9]\\d+}");
        assertThat(result.text())
                .contains("kill the queue's leader", "✓ Sent 5000 orders. Done: 5000. None lost, none done twice.");
    }

    @Test
    void tutorialCodeLosesOrdersUnderTheSameCuts(Sandbox lab) throws Exception {
        Result result = new Experiment(lab, true, 2_000, line -> {}).run(CLIENT_FAULTS);

        assertThat(result.ledger().lost()).hasSizeBetween(1, 1_999);
        assertThat(result.text()).contains("✗ Sent 2000 orders", "Lost: order-");
    }
}
