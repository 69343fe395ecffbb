package workshop.audit.learn;

import static workshop.lab.journal.Kind.ACK;
import static workshop.lab.journal.Kind.BIND;
import static workshop.lab.journal.Kind.CLOSE_CHANNEL;
import static workshop.lab.journal.Kind.DELIVER;
import static workshop.lab.journal.Kind.PUBLISH;
import static workshop.lab.journal.Kind.RETURN;
import static workshop.lab.journal.Kind.UNDECODED;

import com.rabbitmq.client.AMQP;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;
import workshop.audit.stage.CouldNotTell;
import workshop.audit.stage.Effects;
import workshop.audit.stage.Log;
import workshop.audit.stage.Messages;
import workshop.audit.stage.Queue;
import workshop.audit.stage.Run;
import workshop.audit.stage.Stage;
import workshop.lab.Wait;
import workshop.lab.journal.Event;

/** Runs the program with no fault. It runs it again each time that it turns out to need something more. */
public final class Learner {
    private static final int MOST_RUNS = 12;
    private static final int REDELIVERIES_OF_A_LOOP = 30;
    /** After this long with no event, the program has done what it does at once. */
    private static final Duration PAUSE = Duration.ofMillis(400);

    private static final Predicate<Event> NOT_FOUND = CLOSE_CHANNEL.and(
            event -> event.method() instanceof AMQP.Channel.Close close && close.getReplyCode() == AMQP.NOT_FOUND);

    private final Stage stage;
    private final Profile profile;

    private Learner(Stage stage) {
        this.stage = stage;
        profile = new Profile(stage);
    }

    public static Profile learn(Stage stage) {
        return new Learner(stage).learn();
    }

    private Profile learn() {
        if (stage.options().companion() != null) {
            profile.companion = Companion.learn(stage);
        }
        for (int runs = 0; runs < MOST_RUNS; runs++) {
            try (Run run = profile.newRun()) {
                if (watch(run)) {
                    return profile;
                }
            }
        }
        throw new CouldNotTell("The program needs many queues or exchanges that it does not declare."
                + " Declare them with a command of your own, and name it with --with.");
    }

    /** False if the program must run again. */
    private boolean watch(Run run) {
        Log log = run.log();
        Effects before = Effects.readOrNone(stage);
        if (profile.fedFirst) {
            profile.feed(run, profile.consumed());
        }
        run.start();
        if (!awaitTraffic(run)) {
            return false;
        }
        profile.publishesUnfed = !profile.fedFirst && log.has(PUBLISH);
        profile.subscriptionsWhenReady = Profile.subscriptionsIn(log);
        profile.bindingsWhenReady = log.count(BIND);
        List<Queue> queues = Profile.consumedIn(run);
        if (!profile.fedFirst && (!queues.isEmpty() || !profile.isFedByTheAudit())) {
            profile.feed(run, queues);
        }
        if (queues.isEmpty()) {
            watchPublisher(run);
        } else {
            watchConsumer(run, queues.size());
        }
        if (StandIns.addMissing(run, profile.provided)
                || (StandIns.addReceivers(run, profile.provided)
                        && (log.has(RETURN) || run.program().hasFailed()))) {
            return false;
        }
        if (!queues.isEmpty()
                && !log.has(PUBLISH.or(DELIVER))
                && !profile.fedFirst
                && !run.program().isAlive()) {
            return prepareToFeedFirst(run);
        }
        keep(run);
        if (queues.isEmpty() && profile.fails) {
            throw Silence.failure(run);
        }
        if (stage.options().effects() != null) {
            learnEffects(run, before);
        }
        return true;
    }

    /** False if it asked for something that is missing. */
    private boolean awaitTraffic(Run run) {
        Log log = run.log();
        Predicate<Event> traffic = PUBLISH.or(Messages.ASKS);
        run.await(
                () -> log.has(traffic.or(UNDECODED).or(NOT_FOUND)),
                stage.options().startTimeout());
        run.awaitWhile(event -> true, () -> log.has(PUBLISH), PAUSE);
        if (StandIns.addMissing(run, profile.provided)) {
            return false;
        }
        if (log.has(NOT_FOUND)) { // it only looked whether something exists
            run.await(() -> log.has(traffic), stage.options().startTimeout());
            run.awaitQuiet(PAUSE);
        }
        if (!log.has(traffic)) {
            throw Silence.explain(run);
        }
        return true;
    }

    private boolean prepareToFeedFirst(Run run) {
        if (run.program().hasFailed()) {
            throw Silence.failure(run);
        }
        if (!Profile.consumedIn(run).stream().allMatch(queue -> !queue.isTemporary())) {
            throw new CouldNotTell(
                    "The program ended before a message could reach it. " + Silence.EMPTY_INPUT,
                    run.program().lastLines());
        }
        keep(run);
        profile.provided.add(run.topology().lasting());
        profile.fedFirst = true;
        return false;
    }

    /** Until it ends or falls quiet. One that does neither is judged by its first messages. */
    private void watchPublisher(Run run) {
        long deadline = System.nanoTime() + run.patience().toNanos();
        run.awaitWhile(
                PUBLISH, () -> System.nanoTime() - deadline > 0, run.patience().dividedBy(2));
    }

    private void watchConsumer(Run run, int queues) {
        Log log = run.log();
        long deadline = System.nanoTime() + run.patienceToSetUp().toNanos();
        while (true) {
            int settled = log.count(Messages.SETTLES);
            boolean done = run.awaitWhile(
                    DELIVER.or(Messages.SETTLES),
                    () -> (log.count(Messages.SETTLES) >= Math.max(1, fed(queues))
                                    && run.journal().unacked() == 0)
                            || log.count(Event::isRedelivery) > REDELIVERIES_OF_A_LOOP
                            || log.all(DELIVER).stream()
                                    .limit(1)
                                    .anyMatch(first -> log.has(CLOSE_CHANNEL.and(Messages.onChannelOf(first)))),
                    run.patienceToSetUp());
            run.awaitQuiet(PAUSE);
            profile.feedEnds = profile.isFedByTheAudit() || !run.companion().isAlive();
            boolean atRest = log.count(Messages.SETTLES) == settled
                    || (profile.feedEnds && run.journal().unacked() == 0);
            if (!done || atRest || !run.program().isAlive() || System.nanoTime() - deadline > 0) {
                profile.feedEnds &= run.journal().unacked() == 0 && !log.isFull();
                return;
            }
        }
    }

    private int fed(int queues) {
        return profile.isFedByTheAudit() ? queues * Feed.FOR_EACH_QUEUE : 1;
    }

    private void keep(Run run) {
        profile.ends = !run.program().isAlive();
        profile.fails = run.program().hasFailed();
        profile.lastLines = run.program().lastLines();
        profile.topology = run.topology();
        profile.log = run.log().copy();
        profile.relay = profile.looksLikeARelay();
    }

    private void learnEffects(Run run, Effects before) {
        if (!profile.takesItsFeed()) {
            return;
        }
        List<String> names = profile.log.all(ACK.and(event -> event.message() != null)).stream()
                .map(event -> Messages.of(event).name())
                .limit(Feed.FOR_EACH_QUEUE)
                .toList();
        Wait.upTo(run.patienceToSetUp(), () -> {
            Effects effects = Effects.readOrNone(stage);
            return names.stream().allMatch(name -> effects.count(name) > 0);
        });
        Effects effects = Effects.read(stage);
        for (String name : names) {
            if (effects.count(name) == 0) {
                throw new CouldNotTell("The program acked \"" + name + "\" with no fault, but the command of --effects"
                        + " does not print that. It must print a message's id, or its text if it has no id.");
            }
        }
        profile.effectsOfOneMessage = 1;
        for (String name : names) {
            long sent = Math.max(1, run.companionLog().count(PUBLISH.of(name)));
            long each = (effects.count(name) - before.count(name) + sent - 1) / sent;
            profile.effectsOfOneMessage = Math.max(profile.effectsOfOneMessage, each);
        }
    }
}
