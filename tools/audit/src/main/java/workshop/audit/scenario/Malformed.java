package workshop.audit.scenario;

import static workshop.lab.journal.Kind.ACK;
import static workshop.lab.journal.Kind.CANCEL;
import static workshop.lab.journal.Kind.CLOSE_CHANNEL;
import static workshop.lab.journal.Kind.DELIVER;
import static workshop.lab.journal.Kind.REJECT;

import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import workshop.audit.learn.Feed;
import workshop.audit.learn.Profile;
import workshop.audit.report.Outcome;
import workshop.audit.report.Rule;
import workshop.audit.stage.Log;
import workshop.audit.stage.Run;
import workshop.audit.stage.Samples.Sample;
import workshop.lab.journal.Event;

/** A message comes that no program can parse. */
final class Malformed extends ConsumingScenario {
    private static final int ENDLESS = 100;
    /** More than RabbitMQ's own default limit of 20. */
    private static final int ENDLESS_IF_IT_GOES_ON = 25;

    Malformed(Profile profile) {
        super(profile);
    }

    /** A consumer that neither acks nor rejects may only be slow. */
    @Override
    public Optional<String> obstacle() {
        boolean reacts = profile.log().has(ACK.or(REJECT).or(CLOSE_CHANNEL));
        return reacts ? Optional.empty() : super.obstacle();
    }

    @Override
    public int messages() {
        return profile.takesItsFeed() && profile.isFedByTheAudit() ? Feed.FOR_EACH_QUEUE : 1;
    }

    @Override
    public List<Aim> aims() {
        return List.of(Aim.FIRST, Aim.MIDDLE, Aim.LAST);
    }

    @Override
    public boolean savesTime() {
        return true;
    }

    @Override
    public Outcome play(Run run, int n) {
        Sample bad = run.stage().samples().malformed();
        profile.startWith(
                run,
                queues -> queues.forEach(queue -> {
                    IntStream.range(1, n)
                            .forEach(i ->
                                    Feed.put(run, queue, run.stage().samples().next()));
                    Feed.put(run, queue, bad);
                }));
        Log log = run.log();
        Predicate<Event> aboutIt = event -> event.isAbout(bad.id());
        if (!run.await(() -> log.has(DELIVER.and(aboutIt)), profile.startLimit())) {
            return NEVER_LANDED;
        }
        long deadline = System.nanoTime() + run.patience().toNanos();
        Event first = log.first(DELIVER.and(aboutIt)).orElseThrow();
        Attempts attempts = new Attempts(profile, run, first);
        BooleanSupplier loops = () -> attempts.unlimited() >= ENDLESS;
        run.awaitWhile(attempts::concerns, loops, PAUSE);
        Outcome others = new Recovery(profile, run, queue -> true, first).judge(Rule.STOPPED_BY_MESSAGE, first, loops);
        while (!loops.getAsBoolean()
                && !attempts.haveEnded()
                && run.program().isAlive()
                && !log.isFull()
                && System.nanoTime() - deadline < 0) {
            run.await(loops, PAUSE);
        }
        boolean dealtWith = attempts.haveEnded();
        if (loops.getAsBoolean() || (!dealtWith && attempts.unlimited() >= ENDLESS_IF_IT_GOES_ON)) {
            run.journal().note("", "it has been delivered " + attempts.unlimited() + " times, itself or as a copy");
            return finding(run, Rule.POISON_LOOP, first, "comes back again and again, and nothing ends that.");
        } else if (!dealtWith && attempts.areSeveral()) {
            return Outcome.unknown("it still tries the message again: raise --patience to see whether that ends");
        } else if (others.finding() != null) {
            return !profile.takesItsFeed() && !log.has(CLOSE_CHANNEL.or(CANCEL))
                    ? Outcome.unknown("it may only be slow")
                    : others;
        } else if (attempts.comesBack()) {
            return Outcome.unknown("the message waits for another attempt: raise --patience to see whether those end");
        } else if (!dealtWith) {
            return Outcome.unknown(
                    run.program().isAlive()
                            ? "it neither acks nor rejects the message"
                            : "it exited and the message went back, so each new start will meet it again");
        } else if (attempts.endWithANack()) {
            return Outcome.unknown(
                    "a delivery limit ended its loop of basicNack, and from RabbitMQ 4.3 none does: use basicReject");
        }
        return others;
    }
}
