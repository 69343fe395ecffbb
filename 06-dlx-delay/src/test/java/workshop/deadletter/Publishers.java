package workshop.deadletter;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.catchThrowable;
import static workshop.lab.journal.Kind.CONFIRM;
import static workshop.lab.journal.Kind.CONFIRM_MODE;
import static workshop.lab.journal.Kind.PUBLISH;

import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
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
    private static final Duration SLOW_CONFIRM = Duration.ofSeconds(11);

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
     * Whether the call returns with no confirm once its own wait has ended, by an interrupt or by a time limit. The
     * confirm is held back only while that can still happen, so a plain {@code join()} costs no time.
     */
    static boolean stopsWaitingInSilence(Sandbox lab, Class<?> answer, ThrowingCallable call) throws Exception {
        return returnsWhileTheConfirmIsHeld(lab, call, /* interrupt= */ true, /* hasTimer= */ false)
                || returnsWhileTheConfirmIsHeld(lab, call, /* interrupt= */ false, mayHaveATimer(answer));
    }

    /** A thread in {@code completeOnTimeout(...).join()} seems to wait for ever, but its class names a TimeUnit. */
    private static boolean mayHaveATimer(Class<?> answer) throws IOException {
        try (InputStream code = answer.getResourceAsStream(answer.getSimpleName() + ".class")) {
            return new String(code.readAllBytes(), ISO_8859_1).contains("java/util/concurrent/TimeUnit");
        }
    }

    private static boolean returnsWhileTheConfirmIsHeld(
            Sandbox lab, ThrowingCallable call, boolean interrupt, boolean hasTimer) throws Exception {
        CompletableFuture<Integer> confirmsWhenHeld = new CompletableFuture<>();
        CompletableFuture<Void> released = new CompletableFuture<>();
        Trap trap = lab.network().before(CONFIRM, () -> {
            lab.journal().fault("the confirm is held up");
            confirmsWhenHeld.complete(lab.journal().count(CONFIRM));
            released.join();
        });
        FutureTask<Boolean> returned = new FutureTask<>(() -> catchThrowable(call) == null);
        Thread caller = new Thread(returned);
        caller.start();
        try {
            Wait.upTo(SLOW_CONFIRM, () -> returned.isDone() || confirmsWhenHeld.isDone());
            if (interrupt && !returned.isDone()) {
                lab.journal().fault("the calling thread is interrupted");
                caller.interrupt();
            }
            Wait.upTo(SLOW_CONFIRM, () -> returned.isDone() || (!hasTimer && waitsWithNoLimit(caller)));
            int confirms = lab.journal().count(CONFIRM); // more, if it sent again on another connection
            if (returned.isDone() && returned.get() && confirmsWhenHeld.getNow(confirms) == confirms) {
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

    private static boolean waitsWithNoLimit(Thread thread) {
        return !thread.isInterrupted() && thread.getState() == Thread.State.WAITING;
    }
}
