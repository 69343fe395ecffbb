package workshop.durability;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import workshop.durability.ReceiptsCheck.Answer;
import workshop.lab.Sandbox;
import workshop.lab.journal.Journal;

/** Calls an answer to 05.2 as one channel would, and checks after each ack or nack who was told what. */
final class ConfirmReplay {
    private record Told(String order, String word) {}

    private final NavigableMap<Long, String> waiting = new TreeMap<>();
    private final List<Told> told = new CopyOnWriteArrayList<>();
    private final List<String> published = new ArrayList<>();
    private final Journal journal;
    private final Answer answer;

    ConfirmReplay(Sandbox lab, BiFunction<Consumer<String>, Consumer<String>, Answer> newAnswer) {
        journal = lab.journal();
        answer = newAnswer.apply(order -> tell(order, "accepted"), order -> tell(order, "refused"));
    }

    /** The order is null for a message that other code publishes. */
    void publish(long number, String order) {
        waiting.put(number, order);
        if (order != null) {
            journal.note(order, order + " is published as number " + number);
            published.add(order);
            answer.expect().accept(number, order);
        }
    }

    List<Long> unanswered() {
        return List.copyOf(waiting.keySet());
    }

    void ack(long number, boolean multiple) throws IOException {
        answer(number, multiple, /* isAck= */ true);
    }

    void nack(long number, boolean multiple) throws IOException {
        answer(number, multiple, /* isAck= */ false);
    }

    void answer(long number, boolean multiple, boolean isAck) throws IOException {
        String call = (isAck ? "an ack" : "a nack") + " for " + number + (multiple ? " with multiple" : " alone");
        Map<Long, String> covered = waiting.subMap(multiple ? 0 : number, true, number, true);
        List<String> due = new ArrayList<>(
                covered.values().stream().filter(Objects::nonNull).toList());
        covered.clear();
        journal.note("", "the broker sends " + call);
        if (isAck) {
            answer.listener().handleAck(number, multiple);
        } else {
            answer.listener().handleNack(number, multiple);
        }

        for (Told each : told) {
            assertThat(due.remove(each.order()))
                    .withFailMessage(() -> "After " + call + ", the customer of " + each.order() + " was told.\n"
                            + whyNotDue(each.order()))
                    .isTrue();
            assertThat(each.word())
                    .withFailMessage("After %s, the customer of %s was told: %s.", call, each.order(), each.word())
                    .isEqualTo(isAck ? "accepted" : "refused");
        }
        List<String> toldNow = told.stream().map(Told::order).toList();
        told.clear();
        assertThat(due.stream().filter(toldNow::contains))
                .withFailMessage(
                        "After %s, only one of two customers with the same order was told.%n"
                                + "An equal text does not make it a repeat. Tell a customer for each number.",
                        call)
                .isEmpty();
        assertThat(due)
                .withFailMessage(() -> "After " + call + ", the customer of " + due.get(0) + " has heard nothing.\n"
                        + (multiple
                                ? "One call may answer for many: each waiting number up to and including its own."
                                : (isAck ? "" : "A nack is an answer too. ") + "Keep each order until its own answer."))
                .isEmpty();
    }

    private String whyNotDue(String order) {
        if (order == null) {
            return "No order waits under some numbers. Tell nobody then.";
        } else if (waiting.containsValue(order)) {
            return "A call covers its own number, and lower ones only with multiple.";
        }
        return published.contains(order)
                ? "Tell each customer once, and then forget the order."
                : "This Receipts was never given that order. Each channel has its own numbers, and its own orders.";
    }

    private void tell(String order, String word) {
        journal.note(String.valueOf(order), "the customer of " + order + " is told: " + word);
        told.add(new Told(order, word));
    }
}
