package workshop.durability.checking;

import static org.assertj.core.api.Assertions.assertThat;
import static workshop.lab.journal.Kind.NACK;

import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import workshop.lab.Call;
import workshop.lab.Link;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.lab.answer.Clock;

/** A {@link Call} that waits for confirms, with this lesson's time limit. */
public final class Sending {
    /** How long a call may take once nothing is in its way. */
    public static final Duration LIMIT = Duration.ofSeconds(20);
    /** No call has this much to compute, so one that has used it waits in a busy loop. */
    private static final Duration BUSY_LOOP = Duration.ofSeconds(1);

    private static final int LOOKS_AT_REST = 60;

    private final Call<?> call;

    private Sending(Sandbox lab, Call.Job job) {
        call = Call.of(lab, job);
    }

    public static Sending start(Sandbox lab, Call.Job job) {
        Sending sending = new Sending(lab, job);
        sending.call.start();
        return sending;
    }

    /** The same, but each nack arrives only once the call waits. The client can miss one that comes as a wait starts. */
    public static Sending startWithLateNacks(Sandbox lab, Link link, Call.Job job) {
        Sending sending = new Sending(lab, job);
        sending.holdNextNack(link);
        sending.call.start();
        return sending;
    }

    public boolean isDone() {
        return call.isDone();
    }

    @SuppressWarnings("deprecation") // Java 17 has no threadId()
    public boolean isWaiting() {
        return call.isAtRest()
                || ManagementFactory.getThreadMXBean()
                                .getThreadCpuTime(call.thread().getId())
                        > BUSY_LOOP.toNanos();
    }

    /** Holds up the caller, such as a link in a trap, until this call waits or has ended. */
    public void awaitRest() {
        Wait.upTo(LIMIT, Duration.ofMillis(1), () -> isDone() || isWaiting());
    }

    /** As an executor does when it is shut down. */
    public void interrupt() {
        call.thread().interrupt();
    }

    /** Waits until the call has ended, or has shown that it waits for as long as it takes. */
    public void awaitEndOrLongWait(Clock clock) {
        AtomicInteger skipsBefore = new AtomicInteger();
        AtomicInteger looks = new AtomicInteger();
        Wait.upTo(LIMIT, () -> {
            int skips = clock.skips();
            if (skipsBefore.getAndSet(skips) != skips || !isWaiting()) {
                looks.set(0);
            }
            return isDone() || clock.hasWaitedLong() || looks.incrementAndGet() > LOOKS_AT_REST;
        });
    }

    /** What the call threw, or null if it returned. If it does neither in time, the check fails with that sentence. */
    public Throwable failure(String ifStuck) throws Exception {
        assertThat(call.endsWithin(LIMIT))
                .withFailMessage("%s%nThe time limit is %d seconds.", ifStuck, LIMIT.toSeconds())
                .isTrue();
        return call.thrown();
    }

    /** The same for a call that must return: this throws what it threw. */
    public void finish(String ifStuck) throws Exception {
        failure(ifStuck);
        call.passOnFailure();
    }

    private void holdNextNack(Link link) {
        link.before(NACK, () -> {
            awaitRest();
            if (!isDone()) {
                holdNextNack(link);
            }
        });
    }
}
