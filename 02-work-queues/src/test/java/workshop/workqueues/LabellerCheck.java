package workshop.workqueues;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.GetResponse;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import workshop.common.Subscription;
import workshop.lab.ExerciseCheck;
import workshop.lab.Ledger;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.workqueues.exercise.Labeller;

@ExerciseCheck
class LabellerCheck {
    private static final int TOO_MANY = 50;
    private static final String NOT_UTF_8 = "crème";

    private final List<String> tries = new CopyOnWriteArrayList<>();
    private final int prefetch = ThreadLocalRandom.current().nextInt(3, 7);
    private final List<String> names = Ledger.ids("order " + prefetch + "-", 6);
    private final String invalid = names.get(0);
    private final String jamsOnce = names.get(1);
    private final String jamsAlways = names.get(2);
    private final String good = names.get(3);
    private final String overflows = names.get(4);
    private final String jamsAfterACrash = names.get(5);

    interface Answer {
        Subscription consume(Channel channel, int prefetch, Consumer<Task> work) throws IOException;
    }

    Answer answer() {
        return Labeller::consume;
    }

    /** One test, since each new sandbox would make the verdict slower. */
    @Test
    void settlesEachTaskAsItsWorkEnded(Sandbox lab) throws Exception {
        Channel channel = lab.channel();
        Subscription subscription = startFirst(lab, channel);
        Depot depot = new Depot(lab);

        failuresEndWhereTheyShould(lab, depot, channel);
        aStackOverflowStopsNothing(lab, depot, channel);
        assertThat(subscription != null && subscription.getConsumerTag() != null)
                .withFailMessage("Return the Subscription that you gave to basicConsume: the caller stops it by that.")
                .isTrue();
        depot.crash(channel);
        aCrashLosesNothing(lab, depot);
        aCrashIsNotAFailedTry(lab, depot);
    }

    private Subscription startFirst(Sandbox lab, Channel channel) throws IOException {
        try {
            return answer().consume(channel, prefetch, this::printLabel);
        } catch (UnsupportedOperationException e) {
            throw new AssertionError(e.getMessage() + ".", e);
        } catch (IOException e) {
            assertThat(catchThrowable(() -> lab.queues().ready(Tasks.QUEUE)))
                    .withFailMessage("The worker started first and found no queue. Each side must declare it.")
                    .isNull();
            throw e;
        }
    }

    private void printLabel(Task task) {
        tries.add(task.text());
        int attempt = triesOf(task.text());
        if (attempt > TOO_MANY) {
            return; // giving in ends an endless loop
        }
        if (task.text().equals(invalid)) {
            throw prefetch % 2 == 0
                    ? new IllegalArgumentException("no address")
                    : new NumberFormatException("postcode");
        }
        if (task.text().equals(overflows)) {
            throw new StackOverflowError("the address is nested too deeply");
        }
        boolean jamsAtFirst = task.text().equals(jamsOnce) || task.text().equals(jamsAfterACrash);
        if (task.text().equals(jamsAlways) || (jamsAtFirst && attempt == 1)) {
            throw prefetch % 2 == 0 ? new IllegalStateException("paper jam") : new RuntimeException("no ink");
        }
    }

    private void failuresEndWhereTheyShould(Sandbox lab, Depot depot, Channel channel) throws Exception {
        Channel producer = lab.channel();
        producer.confirmSelect();
        for (String task : List.of(invalid, NOT_UTF_8, jamsOnce, jamsAlways, good)) {
            producer.basicPublish("", Tasks.QUEUE, null, task.getBytes(ISO_8859_1));
        }
        producer.waitForConfirmsOrDie(10_000);

        depot.await(
                channel,
                () -> triesOf(jamsAlways) > TOO_MANY
                        || (triesOf(good) > 0
                                && lab.journal().unacked() == 0
                                && lab.queues().ready(Tasks.FAILED) >= 3));

        List<GetResponse> failed = lab.queues().drain(Tasks.FAILED);
        List<String> failedTexts = failed.stream()
                .map(task -> new String(task.getBody(), ISO_8859_1))
                .toList();
        assertThat(triesOf(good))
                .withFailMessage(
                        "A good task behind four bad ones was done %d times, and not once.%n"
                                + "Consume the queue, and give each delivery one ack or one reject.",
                        triesOf(good))
                .isEqualTo(1);
        assertThat(triesOf(invalid))
                .withFailMessage(
                        "A task that threw an IllegalArgumentException was tried %d times. It can never succeed, so "
                                + "it must not go back into the queue.",
                        triesOf(invalid))
                .isEqualTo(1);
        assertThat(triesOf(jamsOnce) == 2 && !failedTexts.contains(jamsOnce))
                .withFailMessage("A task failed once because the printer jammed, and was not done on a second try.%n"
                        + "Hand such a task back to the queue, and acknowledge it when it succeeds.")
                .isTrue();
        assertThat(triesOf(jamsAlways))
                .withFailMessage("A task that always throws was tried without end. Let the queue count the tries.")
                .isLessThanOrEqualTo(TOO_MANY);
        assertThat(failedTexts)
                .withFailMessage(
                        "Three tasks could not be done: one invalid, one not UTF-8, one that always jams. But %s holds "
                                + "%s.%nA task gets there by being rejected. An ack makes the broker forget it.",
                        Tasks.FAILED, failedTexts)
                .containsExactlyInAnyOrder(invalid, NOT_UTF_8, jamsAlways);
        assertThat(failed)
                .withFailMessage(
                        "The worker published a failed task itself. Reject it, and the broker moves it safely.")
                .allMatch(task -> task.getProps().getHeaders() != null
                        && task.getProps().getHeaders().containsKey("x-death"));
    }

    private void aStackOverflowStopsNothing(Sandbox lab, Depot depot, Channel channel) throws Exception {
        lab.queues().publish("", Tasks.QUEUE, List.of(overflows));

        Throwable stopped = catchThrowable(() -> depot.await(
                channel, () -> triesOf(overflows) > TOO_MANY || lab.queues().ready(Tasks.FAILED) > 0));

        assertThat(stopped == null && lab.queues().drainTexts(Tasks.FAILED).equals(List.of(overflows)))
                .withFailMessage(
                        "A task threw a StackOverflowError, and %s.%n"
                                + "That is an Error, which a catch of Exception lets through. Catch it too, and reject the task.",
                        stopped == null ? "did not end in " + Tasks.FAILED : "that stopped the worker")
                .isTrue();
    }

    private void aCrashLosesNothing(Sandbox lab, Depot depot) throws Exception {
        assertThat(lab.queues().ready(Tasks.QUEUE))
                .withFailMessage("Finished tasks came back when the worker left: they were never acknowledged.")
                .isZero();
        int otherPrefetch = prefetch - 1;
        int count = otherPrefetch + 4;
        depot.send(count);
        Channel channel = lab.channel();

        answer().consume(channel, otherPrefetch, depot.stuckOn("task 3"));

        depot.await(channel, () -> !depot.stuck.isEmpty());
        Wait.upTo(Duration.ofSeconds(1), () -> lab.queues().ready(Tasks.QUEUE) <= 2);
        int held = count - 2 - lab.queues().ready(Tasks.QUEUE);
        depot.crash(channel);
        depot.finishTheRest();
        assertThat(depot.ledger.isExact())
                .withFailMessage(
                        "%s%nThe worker crashed during task 3. Acknowledge each task after its work, and at once.",
                        depot.ledger.report())
                .isTrue();
        assertThat(held)
                .withFailMessage(
                        "With a prefetch of %d the worker held %d tasks.%n"
                                + "Tell the broker the prefetch that you were given, before you start to consume.",
                        otherPrefetch, held)
                .isEqualTo(otherPrefetch);
    }

    private void aCrashIsNotAFailedTry(Sandbox lab, Depot depot) throws Exception {
        lab.queues().publish("", Tasks.QUEUE, List.of(jamsAfterACrash));
        Channel channel = lab.channel();
        try (Channel crashing = channel.getConnection().createChannel()) {
            Wait.until("a worker holds the task", () -> crashing.basicGet(Tasks.QUEUE, /* autoAck= */ false) != null);
        }

        answer().consume(channel, prefetch, this::printLabel);

        depot.await(channel, () -> triesOf(jamsAfterACrash) > 1 || lab.queues().ready(Tasks.FAILED) > 0);
        assertThat(triesOf(jamsAfterACrash))
                .withFailMessage("A task came back after a crash, met its first printer jam, and got no second try.%n"
                        + "Redelivered does not mean that the work has failed before. Let the queue count the tries.")
                .isGreaterThan(1);
    }

    private int triesOf(String task) {
        return Collections.frequency(tries, task);
    }
}
