package workshop.audit.scenario;

import static java.util.stream.Collectors.toSet;
import static workshop.lab.journal.Kind.DELIVER;
import static workshop.lab.journal.Kind.PUBLISH;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import workshop.audit.learn.Profile;
import workshop.audit.stage.Messages;
import workshop.audit.stage.Run;
import workshop.lab.Trap;
import workshop.lab.journal.Event;

/** A fault that is aimed at a message which the program publishes. */
abstract class PublishingScenario extends Scenario {
    private static final int OF_AN_ENDLESS_STREAM = 3;

    PublishingScenario(Profile profile) {
        super(profile);
    }

    @Override
    public boolean concernsTheProgram() {
        return profile.publishes() > 0;
    }

    @Override
    public Optional<String> obstacle() {
        return Optional.empty();
    }

    @Override
    public int messages() {
        return profile.ends() || profile.isRelay()
                ? profile.publishes()
                : Math.min(profile.publishes(), OF_AN_ENDLESS_STREAM);
    }

    /** Only the last message shows a program that does not wait for its last confirms. */
    @Override
    public List<Aim> aims() {
        return List.of(Aim.LAST, Aim.FIRST, Aim.MIDDLE);
    }

    /** A relay gets the faults of both directions, which are many. */
    @Override
    public boolean savesTime() {
        return profile.isRelay();
    }

    final Optional<Event> startAndAwait(Run run, Trap trap) {
        profile.startPublishing(run);
        return landing(run, trap, PUBLISH);
    }

    /** A reply that finds no one waiting is lost by design: the caller's timeout covers it. */
    final Optional<String> onlyReplies() {
        Set<String> replyQueues = profile.log().all(DELIVER).stream()
                .map(delivery ->
                        String.valueOf(Messages.of(delivery).properties().getReplyTo()))
                .collect(toSet());
        return when(
                profile.log().all(PUBLISH).stream()
                        .allMatch(it -> replyQueues.contains(Messages.of(it).routingKey())),
                "it publishes only replies, which its callers can ask for again");
    }

    /** So that what the program publishes stays in the companion's queues. */
    final void stopListener(Run run) {
        boolean listens = profile.isFedByTheAudit() && run.companionLog().has(Messages.ASKS);
        if (listens
                && !profile.log().has(Messages.ASKS)
                && run.topology().queues().stream().noneMatch(queue -> queue.isTemporary())) {
            run.companion().kill();
        }
    }
}
