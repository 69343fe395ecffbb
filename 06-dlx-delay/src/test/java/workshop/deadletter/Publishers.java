package workshop.deadletter;

import static org.assertj.core.api.Assertions.catchThrowable;
import static workshop.lab.journal.Kind.CONFIRM;
import static workshop.lab.journal.Kind.CONFIRM_MODE;
import static workshop.lab.journal.Kind.PUBLISH;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import workshop.common.Broker;
import workshop.common.ConfirmedPublisher;
import workshop.lab.Link;
import workshop.lab.Sandbox;
import workshop.lab.Trap;
import workshop.lab.Wait;

/** The publishers that checks hand to an answer. The journal sees what they send. */
final class Publishers {
    private static final String NAME = "the publisher";
    private static final Duration SLOW_CONFIRM = Duration.ofSeconds(6);

    interface Call {
        void with(ConfirmedPublisher publisher) throws Exception;
    }

    private Publishers() {}

    static ConfirmedPublisher working(Sandbox lab) {
        return lab.closeLater(new ConfirmedPublisher(Broker.at(lab.url(lab.network())), NAME));
    }

    /** Whether the call returns with no confirm while confirms are lost and publishes time out. To throw is right, and so is to wait. */
    static boolean overlooksATimeout(Sandbox lab, Call call) throws Exception {
        Link link = lab.link();
        Trap ready = link.after(CONFIRM_MODE, () -> {});
        ConfirmedPublisher impatient = lab.closeLater(
                new ConfirmedPublisher(Broker.at(lab.url(link.port())), NAME, 10, Duration.ofMillis(20)));
        lab.closeLater(link::cut);
        Wait.until("the publisher has connected", ready::hasStruck);
        Trap loss = link.before(PUBLISH, link::swallowReplies);
        int confirms = lab.journal().count(CONFIRM);
        FutureTask<Boolean> overlooked = new FutureTask<>(() -> catchThrowable(() -> call.with(impatient)) == null
                && lab.journal().count(CONFIRM) == confirms);
        new Thread(overlooked).start();
        lab.closeLater(() -> overlooked.cancel(true));
        Wait.upTo(Fixtures.PATIENCE, () -> overlooked.isDone() || loss.hasStruck());
        if (!Wait.upTo(Duration.ofSeconds(1), overlooked::isDone)) {
            loss.disarm();
            link.cut(); // the publisher connects again, and then gets its confirms
        }
        return overlooked.get();
    }

    /**
     * Whether the call returns with no confirm once its own wait has ended, by a time limit or by an interrupt. The
     * confirm is held back only while that can still happen, so a plain {@code join()} costs no time.
     */
    static boolean stopsWaitingInSilence(Sandbox lab, ThrowingCallable call) throws Exception {
        CompletableFuture<Void> held = new CompletableFuture<>();
        CompletableFuture<Void> released = new CompletableFuture<>();
        Trap trap = lab.network().before(CONFIRM, () -> {
            lab.journal().fault("the confirm is held up");
            held.complete(null);
            released.join();
        });
        FutureTask<Boolean> returned = new FutureTask<>(() -> catchThrowable(call) == null);
        Thread caller = new Thread(returned);
        Callable<Boolean> endedOrWaitsForEver = () -> returned.isDone()
                || (held.isDone() && !caller.isInterrupted() && caller.getState() == Thread.State.WAITING);
        caller.start();
        try {
            Wait.upTo(SLOW_CONFIRM, endedOrWaitsForEver);
            caller.interrupt();
            Wait.upTo(SLOW_CONFIRM, endedOrWaitsForEver);
            if (returned.isDone() && returned.get()) {
                lab.journal().note("", "the call returns");
                return true;
            }
        } finally {
            trap.disarm();
            released.complete(null);
        }
        caller.join();
        return false;
    }
}
