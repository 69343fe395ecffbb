package workshop.audit.scenario;

import static workshop.lab.journal.Kind.ACK;
import static workshop.lab.journal.Kind.DELIVER;
import static workshop.lab.journal.Kind.PUBLISH;

import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;
import workshop.audit.learn.Profile;
import workshop.audit.report.Outcome;
import workshop.audit.report.Rule;
import workshop.audit.stage.Effects;
import workshop.audit.stage.Messages;
import workshop.audit.stage.Run;
import workshop.lab.Wait;
import workshop.lab.journal.Event;

/** Compares what a program has acked with the effects that it reports. Make it before the run starts. */
final class Work {
    private static final int MOST_MESSAGES = 200;

    private final Profile profile;
    private final Run run;
    private final Predicate<Event> concerned;
    private final Effects before;
    /** A program may start its record afresh when it starts again. */
    private Effects atTheCrash = new Effects("");

    Work(Profile profile, Run run, Predicate<Event> concerned) {
        this.profile = profile;
        this.run = run;
        this.concerned = concerned.and(event -> event.message() != null);
        before = Effects.readOrNone(run.stage());
    }

    Outcome judgeAfterANewStart() {
        atTheCrash = Effects.readOrNone(run.stage());
        Predicate<Event> later = run.log().fromNow();
        run.start();
        run.await(() -> run.log().has(Messages.ASKS.and(later)), profile.startLimit());
        return judge(awaitAllSettled());
    }

    boolean awaitAllSettled() {
        int expected = profile.log().count(Messages.SETTLES.and(concerned));
        return run.awaitWhile(
                DELIVER.or(Messages.SETTLES),
                () -> run.log().count(Messages.SETTLES.and(concerned)) >= expected
                        && (run.journal().unacked() == 0 || !profile.feedEnds()),
                run.patience());
    }

    Outcome judge(boolean allSettled) {
        List<Event> acks = run.log().all(ACK.and(concerned).and(ack -> !ack.isSwallowed())).stream()
                .limit(MOST_MESSAGES)
                .toList();
        run.await(() -> false, Scenario.PAUSE); // for effects that come after their ack
        Wait.upTo(run.patience(), Duration.ofMillis(200), () -> {
            Effects soFar = Effects.readOrNone(run.stage());
            return acks.stream().noneMatch(ack -> isMissing(ack, soFar));
        });
        Effects after = Effects.read(run.stage());
        for (Event ack : acks) {
            String name = Messages.of(ack).name();
            Event start =
                    run.log().first(DELIVER.and(event -> event.isAbout(name))).orElse(ack);
            long effects = after.count(name) - before.count(name);
            if (isMissing(ack, after)) {
                if (!profile.isRelay() && run.log().has(PUBLISH.and(Messages.like(Messages.of(ack))))) {
                    return Outcome.unknown("it published the message again, perhaps to try it later");
                }
                run.journal().note(name, "--effects shows no effect of it");
                Rule rule = ack.isInferred() ? Rule.AUTO_ACK : Rule.ACK_BEFORE_WORK;
                return Scenario.finding(run, rule, start, "is acked, and its work was never done.");
            } else if (effects > expectedEffects(name)) {
                run.journal().note(name, "--effects shows " + effects + " effects of it");
                return Scenario.finding(run, Rule.DONE_TWICE, start, "came twice, and its work was done twice.");
            }
        }
        if (!allSettled) {
            return Outcome.unknown("it did not finish all the messages in time");
        }
        return acks.stream()
                        .map(ack -> Messages.of(ack).name())
                        .allMatch(name -> after.count(name) > before.count(name))
                ? Outcome.passed("each message had its effect once")
                : Outcome.unknown("earlier runs used the same ids, so their effects cannot be told apart");
    }

    private boolean isMissing(Event ack, Effects effects) {
        String name = Messages.of(ack).name();
        return effects.count(name) == 0 && atTheCrash.count(name) == 0;
    }

    /** A companion may send several messages of one name, and each has a right to its effect. */
    private long expectedEffects(String name) {
        long sent = run.companionLog().count(PUBLISH.and(event -> event.isAbout(name)));
        return profile.effectsOfOneMessage() * Math.max(1, sent);
    }
}
