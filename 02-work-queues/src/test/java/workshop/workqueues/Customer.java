package workshop.workqueues;

import static org.assertj.core.api.Assertions.assertThat;
import static workshop.lab.journal.Kind.PUBLISH;

import java.time.Duration;
import java.util.Optional;
import workshop.lab.Call;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.lab.answer.LongText;

/** Asks one question at a stock desk, on a thread of its own. */
final class Customer {
    /** How long the check waits for what the desk should do at once. */
    static final Duration PATIENCE = Duration.ofSeconds(5);

    final String item;
    final Duration timeout;
    final int earlierRequests;

    private final Call<Optional<String>> told;
    private final long arrived = System.nanoTime();
    private volatile Duration waited = Duration.ZERO;

    Customer(Sandbox lab, StockDeskCheck.Desk desk, String item, Duration timeout) {
        this.item = item;
        this.timeout = timeout;
        earlierRequests = lab.journal().count(PUBLISH);
        told = Call.started(lab, () -> {
            long start = System.nanoTime();
            Optional<String> answer = desk.ask(item, timeout).map(LongText::brief);
            waited = Duration.ofNanos(System.nanoTime() - start);
            lab.journal()
                    .note(
                            "",
                            "ask(" + item + ") returns "
                                    + answer.map(text -> '"' + text + '"').orElse("empty"));
            return answer;
        });
    }

    boolean hasLeft() {
        return told.isDone();
    }

    boolean isIdle() {
        return told.thread().getState() != Thread.State.RUNNABLE;
    }

    Duration timeLeft() {
        return timeout.minusNanos(System.nanoTime() - arrived);
    }

    Duration waited() {
        return waited;
    }

    /** Throws what {@code ask} threw, if it has. */
    void rethrow() throws Exception {
        told.passOnFailure();
    }

    Customer expectNoAnswer() throws Exception {
        assertThat(Wait.upTo(timeout.plus(PATIENCE), this::hasLeft))
                .withFailMessage("The server did not reply, and ask did not return when its time was up.\n"
                        + "A caller must never wait longer than its timeout.")
                .isTrue();
        expectNoOtherAnswer("");
        assertThat(waited.plusMillis(2))
                .withFailMessage(
                        "With a timeout of %d ms, ask gave up after %d ms. Wait for the whole time.",
                        timeout.toMillis(), waited.toMillis())
                .isGreaterThanOrEqualTo(timeout);
        return this;
    }

    void expectAnswer(String right) throws Exception {
        assertThat(Wait.upTo(PATIENCE, this::hasLeft))
                .withFailMessage(
                        "The server replied \"%s\", and %d seconds later its customer was still waiting.%nSend the id "
                                + "with the request, compare it with equals, and throw away no reply that someone waits for.",
                        right, PATIENCE.toSeconds())
                .isTrue();
        assertThat(answer())
                .withFailMessage(
                        "A customer asked about %s and got no answer, though the server replied in time.%n%s",
                        item,
                        right.isEmpty()
                                ? "A reply with an empty text is an answer too."
                                : "After a reply that is meant for someone else, keep waiting for your own.")
                .isPresent();
        expectNoOtherAnswer(right);
    }

    private Optional<String> answer() throws Exception {
        rethrow();
        return told.result();
    }

    private void expectNoOtherAnswer(String right) throws Exception {
        String answer = answer().orElse(right);
        boolean isGarbled = right.equals(LongText.NAME)
                || answer.replaceAll("\\P{Graph}", "").equalsIgnoreCase(right.replaceAll("\\P{Graph}", ""));
        assertThat(answer)
                .withFailMessage(
                        "A customer asked about %s and was told \"%s\".%n%s",
                        item,
                        answer,
                        isGarbled
                                ? "Read the reply as UTF-8, and change nothing in it."
                                : "That is not the reply to this question. Give each request an id of its own, and "
                                        + "take only a reply with that id.")
                .isEqualTo(right);
    }
}
