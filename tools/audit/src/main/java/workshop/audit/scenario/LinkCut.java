package workshop.audit.scenario;

import static workshop.lab.journal.Kind.DELIVER;
import static workshop.lab.journal.Kind.FAULT;

import workshop.audit.learn.Profile;
import workshop.audit.report.Outcome;
import workshop.audit.report.Rule;
import workshop.audit.stage.Run;

/** The consumer loses its connection. The broker is there, and takes a new one at once. */
final class LinkCut extends ConsumingScenario {
    LinkCut(Profile profile) {
        super(profile);
    }

    @Override
    public Outcome play(Run run, int n) {
        return startAndAwait(run, run.link().after(DELIVER.number(n), run.link()::cutOnceHandled))
                .map(delivery -> new Recovery(
                                profile,
                                run,
                                queue -> true,
                                run.log().first(FAULT).orElse(delivery))
                        .judge(Rule.NO_RECOVERY, delivery, () -> false))
                .orElse(NEVER_LANDED);
    }
}
