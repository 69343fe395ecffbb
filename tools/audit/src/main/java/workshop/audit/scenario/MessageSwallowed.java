package workshop.audit.scenario;

import static workshop.lab.journal.Kind.PUBLISH;

import workshop.audit.learn.Profile;
import workshop.audit.report.Outcome;
import workshop.audit.report.Rule;
import workshop.audit.stage.Run;
import workshop.lab.Trap;
import workshop.lab.journal.Event;

/** The link loses a message on its way to the broker, and is cut. */
final class MessageSwallowed extends PublishingScenario {
    MessageSwallowed(Profile profile) {
        super(profile);
    }

    @Override
    public Outcome play(Run run, int n) {
        Trap trap = run.link().before(PUBLISH.number(n), run.link()::cutOnceHandled);
        return startAndAwait(run, trap)
                .map(publish -> judge(profile, run, publish))
                .orElse(NEVER_LANDED);
    }

    static Outcome judge(Profile profile, Run run, Event publish) {
        Publication lost = new Publication(profile, run, publish);
        Rule ofASender = lost.asksForAnswer() ? Rule.UNCONFIRMED : Rule.NO_CONFIRMS;
        return Loss.withASign(lost, profile.isRelay() ? Rule.ACK_BEFORE_PUBLISH : ofASender);
    }
}
