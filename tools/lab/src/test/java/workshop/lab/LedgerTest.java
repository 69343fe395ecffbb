package workshop.lab;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

class LedgerTest {
    @Test
    void reportsInPlainWords() {
        Ledger ledger = new Ledger("tasks");
        ledger.confirmed(Ledger.ids("task ", 9));
        ledger.sent("task 10");

        ledger.applied(List.of("task 2", "task 1", "task 2", "task 99"));

        assertThat(ledger.reportWithOrder())
                .isEqualTo(
                        "Sent 10 tasks; 9 confirmed. Done: 3. Lost: task 3, task 4, task 5, task 6, task 7 and 3 more."
                                + " Done more than once: task 2. Never sent: task 99. Out of order: task 1.");
        assertThat(ledger.lostAfterConfirm()).hasSize(7).doesNotContain("task 10");
    }

    @Property(seed = "1", tries = 500)
    void agreesWithCountingByHand(
            @ForAll @IntRange(max = 5) int count,
            @ForAll @Size(max = 7) List<@IntRange(min = 1, max = 6) Integer> effects) {
        List<String> sent = Ledger.ids("", count);
        List<String> applied = effects.stream().map(String::valueOf).toList();
        Ledger ledger = new Ledger("tasks");

        sent.forEach(ledger::sent);
        ledger.applied(applied);

        assertThat(ledger.lost())
                .isEqualTo(sent.stream().filter(id -> !applied.contains(id)).toList());
        assertThat(ledger.duplicated())
                .containsExactlyInAnyOrderElementsOf(applied.stream()
                        .distinct()
                        .filter(id -> Collections.frequency(applied, id) > 1)
                        .toList());
        assertThat(ledger.isExact())
                .isEqualTo(applied.stream().sorted().toList().equals(sent));
        List<String> firstTimes =
                applied.stream().distinct().filter(sent::contains).toList();
        assertThat(ledger.reordered().isEmpty())
                .isEqualTo(firstTimes.stream().sorted().toList().equals(firstTimes));
    }
}
