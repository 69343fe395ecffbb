package workshop.lab.answer;

import static workshop.lab.journal.Kind.CLOSE;
import static workshop.lab.journal.Kind.CLOSE_CHANNEL;
import static workshop.lab.journal.Kind.CONFIRM;
import static workshop.lab.journal.Kind.PUBLISH;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.Stream;
import workshop.lab.Call;
import workshop.lab.Link;
import workshop.lab.Network;
import workshop.lab.Require;
import workshop.lab.Sandbox;
import workshop.lab.Trap;
import workshop.lab.Wait;
import workshop.lab.journal.Event;
import workshop.lab.journal.Journal;

/** Holds back the confirm of one publish, and ends the answer's wait for it. It serves one call. */
public final class LateConfirm {
    private static final Duration LIMIT = Duration.ofSeconds(20);
    /** For an answer that waits in a way that the clock cannot shorten. */
    private static final Duration LONGEST_HOLD = Duration.ofSeconds(3);

    private static final Duration AT_ONCE = Duration.ofMillis(1);

    /** How the wait ends. */
    public enum End {
        TIMEOUT,
        INTERRUPT
    }

    private final Journal journal;
    private final Sandbox lab;
    private final Network network;
    private final Clock clock;
    private final Trap published;
    private final int limitsBefore;
    private final int timeoutsBefore;
    private Duration toPublish = Duration.ZERO;
    private boolean hadNoLimit;

    /** The answer must use this network and this clock. */
    public LateConfirm(Sandbox lab, Network network, Clock clock, Predicate<Event> publish) {
        this.lab = lab;
        this.network = network;
        this.clock = clock;
        journal = lab.journal();
        published = network.before(publish, () -> {});
        limitsBefore = clock.limitsSet();
        timeoutsBefore = clock.timeouts();
    }

    /** For an answer that leaves the publish to another thread, and so may begin to wait before it. */
    public LateConfirm behindAPublisher() {
        toPublish = LONGEST_HOLD;
        return this;
    }

    /** Whether the call returns with no confirm. To throw is right. So is to wait on, or to get another confirm. */
    public boolean isOverlooked(End end, Call.Job job) {
        CompletableFuture<Boolean> released = new CompletableFuture<>();
        Trap held = network.before(CONFIRM.and(this::isTheOne), () -> {
            journal.fault("the confirm is held up");
            released.join();
        });
        Call<?> call = Call.of(lab, job);
        boolean gaveUp;
        try {
            if (end == End.TIMEOUT) {
                clock.shortenWaits(AT_ONCE, this::isPublished);
            }
            call.start();
            Wait.upTo(LIMIT, AT_ONCE, () -> call.isDone() || held.hasSprung());
            if (end == End.INTERRUPT && !call.isDone()) {
                journal.fault("the calling thread is interrupted");
                clock.shortenWaits(AT_ONCE, () -> true);
                call.thread().interrupt();
            }
            gaveUp = givesUp(call, end);
        } finally {
            clock.stopHurrying();
            published.disarm();
            held.disarm();
            released.complete(true);
        }
        Require.require(
                call.endsWithin(LIMIT),
                "The confirm came late, and %d seconds after it the call had neither returned nor thrown.",
                LIMIT.toSeconds());
        boolean wasSentAgain = sinceThePublish(Event::isFromClient).stream()
                .dropWhile(CLOSE.or(CLOSE_CHANNEL).negate())
                .anyMatch(PUBLISH);
        return gaveUp && call.hasReturned() && !wasSentAgain;
    }

    /** After {@link End#TIMEOUT}: whether the call would have waited for ever. */
    public boolean hadNoLimit() {
        return hadNoLimit;
    }

    /** Whether a time limit of the call ran out. */
    public boolean hasTimedOut() {
        return clock.timeouts() > timeoutsBefore;
    }

    /** Whether it ends, or closes its channel, while the confirm is held. */
    private boolean givesUp(Call<?> call, End end) {
        int skips = clock.skips();
        Duration saved = clock.timeSaved();
        Wait.upTo(LONGEST_HOLD, AT_ONCE, () -> {
            hadNoLimit = waitsForEver(call.thread(), end == End.TIMEOUT && clock.limitsSet() > limitsBefore);
            boolean needsAReply =
                    !sinceThePublish(PUBLISH.negate().and(Event::isFromClient)).isEmpty();
            boolean waitsOn = clock.skips() - skips > 100
                    && clock.timeSaved().minus(saved).toMinutes() >= 5;
            return call.isDone() || hadNoLimit || needsAReply || waitsOn;
        });
        boolean hasLeft = call.isDone()
                || !sinceThePublish(CLOSE.or(CLOSE_CHANNEL).and(Event::isFromClient))
                        .isEmpty();
        hadNoLimit &= !hasLeft;
        boolean hasAnotherConfirm = sinceThePublish(CONFIRM).stream()
                .map(Event::answers)
                .anyMatch(sinceThePublish(PUBLISH.and(this::isOnAnotherConnection))::contains);
        return hasLeft && published.hasStruck() && !hasAnotherConfirm;
    }

    /** A thread in {@code orTimeout(...).join()} only seems to, and so does one that waits for a lock. */
    @SuppressWarnings("deprecation") // Java 17 has no threadId()
    private boolean waitsForEver(Thread thread, boolean mayHaveATimer) {
        if (thread.isInterrupted()) {
            return false;
        }
        ThreadInfo now = ManagementFactory.getThreadMXBean().getThreadInfo(thread.getId(), /* maxDepth= */ 12);
        if (now == null || now.getThreadState() != Thread.State.WAITING) {
            return false;
        }
        List<String> methods = Stream.of(now.getStackTrace())
                .map(StackTraceElement::getMethodName)
                .toList();
        return !methods.contains("lock") && (methods.contains("waitForConfirms") || !mayHaveATimer);
    }

    private boolean isPublished() {
        network.each(Link::catchUp);
        return published.hasSprung() || (!toPublish.isZero() && Wait.upTo(toPublish, AT_ONCE, published::hasSprung));
    }

    private boolean isTheOne(Event confirm) {
        return published
                .struckAt()
                .filter(publish -> publish.equals(confirm.answers()))
                .isPresent();
    }

    private boolean isOnAnotherConnection(Event event) {
        return published
                .struckAt()
                .filter(publish -> !Objects.equals(publish.client(), event.client()))
                .isPresent();
    }

    private List<Event> sinceThePublish(Predicate<Event> wanted) {
        network.each(Link::catchUp);
        long number = published.struckAt().map(Event::number).orElse(Long.MAX_VALUE);
        return journal.events(wanted.and(event -> event.number() > number));
    }
}
