package workshop.durability;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.rabbitmq.client.ConnectionFactory;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import workshop.durability.exercise.Batch;
import workshop.lab.ExerciseCheck;
import workshop.lab.Ledger;
import workshop.lab.Link;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

@ExerciseCheck
class BatchCheck {
    static final String QUEUE = "lesson05.batches";
    private static final Duration PATIENCE = Duration.ofSeconds(3);

    interface Add {
        void add(String order) throws Exception;
    }

    interface Step {
        void run() throws Exception;
    }

    record Answer(Add add, Step flush) {}

    private final Ledger ledger = new Ledger("orders");

    Answer answer(ConnectionFactory factory) throws Exception {
        Batch batch = new Batch(factory, QUEUE);
        return new Answer(batch::add, batch::flush);
    }

    @Test
    @Order(1)
    void theConnectionBreaksBeforeFlush(Sandbox lab) throws Throwable {
        Fixtures.declareClassic(lab, QUEUE, 0);
        Link link = lab.link();
        RecoveringFactory factory = new RecoveringFactory(lab, link);
        Answer batch = answer(factory);

        link.swallowRequests();
        FutureTask<Void> adding = startAndLetItWait(lab, () -> add(batch, Ledger.ids("order ", 10)));
        link.cut();
        Wait.upTo(PATIENCE.multipliedBy(2), factory::isSettled);
        finish(adding);
        add(batch, List.of("order 11"));
        retry(batch.flush());

        assertNothingLost(lab, "A new channel has nothing to wait for: it knows nothing of what the old one sent.");
    }

    @Test
    @Order(2)
    void theConnectionBreaksDuringFlush(Sandbox lab) throws Throwable {
        Fixtures.declareClassic(lab, QUEUE, 0);
        Link link = lab.link();
        Answer batch = answer(new RecoveringFactory(lab, link));

        link.swallowRequests();
        FutureTask<Void> flushing = startAndLetItWait(lab, () -> {
            add(batch, Ledger.ids("order ", 10));
            retry(batch.flush());
        });
        link.cut();
        finish(flushing);

        assertNothingLost(
                lab, "It broke during flush. Keep the orders until the wait for their confirms has succeeded.");
    }

    @Test
    @Order(3)
    void withoutAFaultEachOrderIsSentOnceAndARefusalThrows(Sandbox lab) throws Exception {
        Fixtures.declareClassic(lab, QUEUE, 4);
        Answer batch = answer(new RecoveringFactory(lab, lab.link()));

        Throwable failure = catchThrowable(() -> {
            for (String order : Ledger.ids("order ", 3)) {
                add(batch, List.of(order));
                batch.flush().run();
            }
        });
        ledger.applied(lab.queues().drainTexts(QUEUE));
        assertThat(ledger.isExact() && failure == null)
                .withFailMessage("%s%nNothing broke this time, so nothing should be sent twice.", ledger.report())
                .isTrue();

        assertThat(catchThrowable(() -> {
                    for (String order : Ledger.ids("extra order ", 5)) {
                        batch.add().add(order);
                    }
                    batch.flush().run();
                }))
                .withFailMessage("The queue was full and refused an order, yet flush returned as if all was well.")
                .isNotNull();
    }

    private void add(Answer batch, List<String> orders) {
        for (String order : orders) {
            ledger.sent(order);
            retry(() -> batch.add().add(order));
        }
    }

    /** Calls again after an exception, as the contract allows. */
    private static void retry(Step step) {
        AtomicReference<Throwable> latest = new AtomicReference<>();
        boolean returned = Wait.upTo(PATIENCE, () -> {
            latest.set(catchThrowable(step::run));
            return latest.get() == null;
        });
        assertThat(returned)
                .withFailMessage(
                        "The network is back, but the batch still throws %s%n"
                                + "That is honest. Now get the orders through: connect again and resend them.",
                        latest.get())
                .isTrue();
    }

    /** Runs the step on another thread, and returns when it is done or is waiting for the broker. */
    private static FutureTask<Void> startAndLetItWait(Sandbox lab, Runnable step) {
        FutureTask<Void> task = new FutureTask<>(step, null);
        Thread thread = new Thread(task);
        thread.setDaemon(true);
        thread.start();
        lab.closeLater(() -> task.cancel(/* mayInterruptIfRunning= */ true));
        Wait.upTo(PATIENCE, () -> task.isDone() || thread.getState() == Thread.State.TIMED_WAITING);
        return task;
    }

    private static void finish(FutureTask<Void> task) throws Throwable {
        try {
            task.get();
        } catch (ExecutionException e) {
            throw e.getCause();
        }
    }

    private void assertNothingLost(Sandbox lab, String why) throws Exception {
        ledger.applied(lab.queues().drainTexts(QUEUE));
        assertThat(ledger.lost())
                .withFailMessage(
                        "The connection broke, and flush returned as if all was well. %s%n%s", ledger.report(), why)
                .isEmpty();
    }
}
