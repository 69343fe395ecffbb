package workshop.payments.trial;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static workshop.payments.shop.Luck.GOOD;
import static workshop.payments.trial.Referee.LATEST_ANSWER_MILLIS;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import workshop.lab.journal.Kind;

/** Part of stage 6: each instance is asked to stop, while the provider holds back its answer to one order. */
record Stop(Trial trial) {
    private static final String UNCLEAN = "The service did not stop cleanly: ";
    private static final int HOLD_MILLIS = 1_000;
    private static final int NO_NEW_ORDERS_AFTER_MILLIS = 5_000;

    void play() throws IOException, InterruptedException {
        List<Instance> instances = trial.running();
        Fate inHand = trial.order(GOOD);
        CompletableFuture<Long> heldFor = new CompletableFuture<>();
        trial.beforeTheAnswerTo(inHand, () -> {
            trial.journal.note(inHand.order.id(), "that answer takes a second");
            new CompletableFuture<>()
                    .completeOnTimeout(true, HOLD_MILLIS, MILLISECONDS)
                    .join();
            heldFor.complete(millisSince(inHand.tries().get(0).nanos()));
        });
        trial.place(List.of(inHand));
        trial.awaitWorkOn(inHand, () -> !inHand.tries().isEmpty());

        long asked = System.nanoTime();
        long askedInJournal = trial.journal.nanos();
        for (Instance instance : instances) {
            instance.askToStop();
        }
        awaitTheirEnd(instances, asked);

        for (Instance instance : instances) {
            if (instance.exitStatus() != 0) {
                trial.fail(UNCLEAN + "its exit status is " + instance.exitStatus() + ", not 0.", instance);
            }
        }
        trial.await(() -> trial.lab.journal().openConnections() <= 0, () -> UNCLEAN + "a connection is still open.");
        // After a later answer than promised, the service need not have waited.
        if (inHand.settled.get() == 0 && heldFor.join() < LATEST_ANSWER_MILLIS) {
            trial.fail(
                    inHand.withBooks(
                            UNCLEAN + "it had asked the provider for " + inHand.order + ", and left it undone."),
                    trial.newest());
        }
        if (droppedAConnectionAfter(askedInJournal)) {
            trial.fail(UNCLEAN + "it left a connection to RabbitMQ without closing it.", trial.newest());
        }
    }

    /** A connection that is newer than that does not count: a client may reconnect just as its process ends. */
    private boolean droppedAConnectionAfter(long nanos) {
        List<Integer> older = trial.journal.events(Kind.CONNECT.and(connect -> connect.nanos() < nanos)).stream()
                .map(connect -> connect.client().number())
                .toList();
        return trial.journal.events(Kind.CLOSE.and(close -> close.method() == null && close.nanos() > nanos)).stream()
                .anyMatch(close -> older.contains(close.client().number()));
    }

    /** One that is still there after some seconds gets one more order, which shows whether it has stopped at all. */
    private void awaitTheirEnd(List<Instance> instances, long asked) throws InterruptedException {
        BooleanSupplier ended = () -> instances.stream().noneMatch(Instance::isAlive);
        Supplier<String> complaint = () -> UNCLEAN + "it still runs, long after the file at STOP_FILE was made.";
        trial.await(() -> ended.getAsBoolean() || millisSince(asked) > NO_NEW_ORDERS_AFTER_MILLIS, complaint);
        if (!ended.getAsBoolean()) {
            Fate late = trial.placeNew(List.of(GOOD)).get(0);
            trial.await(() -> ended.getAsBoolean() || !late.tries().isEmpty(), complaint);
            if (!late.tries().isEmpty()) {
                trial.fail(
                        UNCLEAN + "it took " + late.order + ", five seconds after the file at STOP_FILE was made.",
                        trial.newest());
            }
        }
    }

    private static long millisSince(long nanos) {
        return NANOSECONDS.toMillis(System.nanoTime() - nanos);
    }
}
