package workshop.audit.scenario;

import static workshop.lab.journal.Kind.CANCEL;
import static workshop.lab.journal.Kind.CLOSE;
import static workshop.lab.journal.Kind.CLOSE_CHANNEL;
import static workshop.lab.journal.Kind.CONNECT;
import static workshop.lab.journal.Kind.DELIVER;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import workshop.audit.learn.Feed;
import workshop.audit.learn.Profile;
import workshop.audit.report.Outcome;
import workshop.audit.report.Rule;
import workshop.audit.stage.Log;
import workshop.audit.stage.Messages;
import workshop.audit.stage.Queue;
import workshop.audit.stage.Run;
import workshop.audit.stage.Samples.Sample;
import workshop.lab.journal.Event;

/** Finds out whether a consumer still takes messages after a fault, by giving it some. */
final class Recovery {
    private static final long NANOS_BETWEEN_PROBES = Duration.ofMillis(500).toNanos();

    private final Run run;
    private final long queuesToRecover;
    private final Duration timeToWork;
    private final Predicate<Queue> affected;
    private final Predicate<Event> sinceTheFault;
    private final List<String> probes = new ArrayList<>();
    private long nextProbe = System.nanoTime();

    Recovery(Profile profile, Run run, Predicate<Queue> affected, Event fault) {
        this.run = run;
        this.affected = affected;
        queuesToRecover = Math.max(
                1,
                profile.consumed().stream()
                        .filter(affected)
                        .filter(queue -> profile.log().has(DELIVER.and(Messages.on(queue.name()))))
                        .count());
        timeToWork = profile.timeToWork();
        sinceTheFault = Log.after(fault);
    }

    /** Ends early if the other sign comes. */
    Outcome judge(Rule rule, Event start, BooleanSupplier otherSign) {
        BooleanSupplier sign = () -> {
            probeNowAndThen();
            return recovered().size() >= queuesToRecover || otherSign.getAsBoolean();
        };
        if (!run.await(sign, timeToWork.plusMillis(20))
                && !run.awaitRecovery(CONNECT.or(Messages.SETTLES), sign)
                && mayBeRetrying(start)) {
            run.awaitPatiently(sign);
        }
        if (recovered().size() >= queuesToRecover) {
            return Outcome.passed("it went on consuming");
        } else if (!run.program().isAlive()) {
            return Outcome.passed("it exited, with status " + run.program().exitStatus());
        } else if (probes.isEmpty() && !run.log().has(CLOSE.or(CLOSE_CHANNEL).and(sinceTheFault))) {
            return Outcome.unknown("no queue would take a further message");
        } else if (run.log().isFull() || otherSign.getAsBoolean()) {
            return Outcome.unknown("it is too busy for the audit to follow");
        }
        String wait = run.patience().toSeconds() + " s or more";
        run.journal().note("", "the program runs on, and takes no further message for " + wait);
        return Scenario.finding(
                run,
                rule,
                start,
                "was delivered, and then the consumer stopped. It is alive, and took no further message for " + wait
                        + ". If it needs longer, raise --patience.");
    }

    /** It holds the message on a channel that is well, as it would between attempts of its own. */
    private boolean mayBeRetrying(Event delivery) {
        Predicate<Event> end = CLOSE.or(CLOSE_CHANNEL).or(CANCEL).or(event -> delivery.equals(event.answers()));
        return !run.log().has(end.and(Log.after(delivery)));
    }

    /** The queues that have delivered a probe, or have delivered anything to a new subscription. */
    private Set<String> recovered() {
        Set<String> askedAgain = new HashSet<>();
        Set<String> recovered = new HashSet<>();
        for (Event event : run.log().all(sinceTheFault.and(it -> !it.isSwallowed()))) {
            if (Messages.ASKS.test(event)) {
                askedAgain.add(event.queue());
            } else if (DELIVER.test(event)
                    && (askedAgain.contains(event.queue())
                            || probes.contains(Messages.of(event).name()))) {
                recovered.add(event.queue());
            }
        }
        recovered.retainAll(queues().stream().map(Queue::name).toList());
        return recovered;
    }

    /** More than once, because a new temporary queue or a new stream consumer misses what came before it. */
    private void probeNowAndThen() {
        if (System.nanoTime() - nextProbe < 0) {
            return;
        }
        nextProbe = System.nanoTime() + NANOS_BETWEEN_PROBES;
        Set<String> recovered = recovered();
        for (Queue queue : queues()) {
            Sample probe = run.stage().samples().next();
            if (!recovered.contains(queue.name()) && Feed.put(run, queue, probe)) {
                probes.add(probe.id());
            }
        }
    }

    private List<Queue> queues() {
        return Profile.consumedIn(run).stream().filter(affected).toList();
    }
}
