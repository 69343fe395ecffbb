package workshop.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;
import workshop.bench.Consumers.Where;
import workshop.idempotency.Payment;
import workshop.lab.LabTest;
import workshop.lab.Sandbox;

/** That the harness works. How fast anything is, is for the benchmarks to say. */
@LabTest
class BenchTest {
    @Test
    void everyPublisherAndConsumerGetsItsWorkPastTheLedger() throws Exception {
        List<String> names = Bench.chosen(List.of("PUBLISH,redis", "sqlVsCommitEach", "tap"));

        Report report = Bench.run(names, new Shape(16, "quorum", 0.002), /* rounds= */ 0);

        assertThat(report.failures).isEmpty();
        assertThat(JsonMapper.shared().readTree(report.json()).get("ratios").propertyNames())
                .hasSize(8)
                .containsExactlyElementsOf(names);
        assertThat(report.text()).contains(names);
        assertThat(report.svg()).contains(names);
    }

    @Test
    void soDoLesson09AndItsAlternatives() throws Exception {
        Shape small = new Shape(16, "quorum", 0.002);

        for (var contenders : List.of(Outboxes.contenders(small), Inboxes.contenders(small))) {
            for (Race.Contender contender : contenders.values()) {
                assertThat(contender.run()).isPositive();
            }
        }
        assertThat(Outboxes.waitsForDelivery(small)).hasSize(10).allMatch(millis -> millis > 0);
    }

    @Test
    void aRoundWithAMissingEffectDoesNotCount(Sandbox lab) throws Exception {
        Where.SQL.store(lab).apply(List.of(new Payment("id", Shape.account(0), 1)));

        assertThatThrownBy(() -> Where.SQL.audit(lab, 2)).hasMessageContaining("Lost: " + Shape.account(1));
    }

    @Test
    void theWarmUpIsDroppedAndTheOrderRotates() throws Exception {
        List<String> turns = new ArrayList<>();
        Iterator<Double> ours = List.of(1_000.0, 2.0, 8.0, 6.0).iterator();
        Race race = new Race(
                new TreeMap<>(Map.of(
                        "a",
                                () -> {
                                    turns.add("a");
                                    return ours.next();
                                },
                        "b",
                                () -> {
                                    turns.add("b");
                                    return 2;
                                })),
                3);

        assertThat(String.join("", turns)).isEqualTo("abbaabba");
        assertThat(race.ratio("a", "b")).isEqualTo(new Spread(3, 1, 4));
    }

    @Test
    void aContenderThatFailsCostsOnlyItsOwnComparison() {
        Iterator<Double> onlyTheWarmUp = List.of(1.0).iterator();
        Race race = new Race(Map.of("ours", () -> 6, "PerfTest", onlyTheWarmUp::next, "RabbitTemplate", () -> 3), 2);
        Report report = new Report(new Shape(16, "quorum", 1));

        for (String peer : List.of("PerfTest", "RabbitTemplate")) {
            Comparison comparison = new Comparison("vs" + peer, Comparison.Arena.PUBLISH, peer, 1);
            report.attempt(comparison.name(), () -> report.results.add(comparison.in(race)));
        }

        assertThat(report.text())
                .contains("(RabbitTemplate) | 2 (2 to 2) |")
                .contains("vsPerfTest failed. PerfTest: java.util.NoSuchElementException");
        assertThat(report.json()).contains("\"ratios\":{\"vsRabbitTemplate\":2.0}", "\"failures\":{\"vsPerfTest\":");
    }

    @Test
    void anUnknownNameListsTheRealOnes() {
        assertThatThrownBy(() -> Bench.chosen(List.of("kafka"))).hasMessageContaining("publishVsPerfTest");
    }
}
