package workshop.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ScheduleAndTimelineTest {
    @Test
    void aSeedFixesTheScheduleAndEveryKindIsInIt() {
        assertThat(Slot.schedule(7, 20))
                .hasSize(20)
                .isEqualTo(Slot.schedule(7, 20))
                .isNotEqualTo(Slot.schedule(8, 20));
        assertThat(Slot.schedule(7, 6)).map(Slot::kind).containsExactlyInAnyOrder(Slot.Kind.values());
    }

    @Test
    void aStallCountsOnlyWhileThereIsAnOrderToApply() {
        Timeline timeline = new Timeline();
        timeline.mark(new Timeline.Mark(0, "a fault"));

        timeline.sample(100, 10, 10);
        timeline.sample(2_000, 10, 10); // idle
        timeline.sample(2_100, 20, 10);
        timeline.sample(2_700, 20, 20);

        assertThat(timeline.longestStallMillis()).isEqualTo(700);
        assertThat(timeline.draw()).containsPattern("0 s  █····█ +a fault");
    }
}
