package workshop.audit.scenario;

import static workshop.lab.journal.Kind.ACK;
import static workshop.lab.journal.Kind.nth;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import workshop.audit.learn.Profile;
import workshop.audit.report.Outcome;
import workshop.audit.report.Rule;
import workshop.audit.stage.Messages;
import workshop.audit.stage.Queue;
import workshop.audit.stage.Run;
import workshop.lab.Wait;
import workshop.lab.journal.Event;

/** The program is killed just before an ack reaches RabbitMQ. With autoAck, that is just before it gets the message. */
final class KilledHolding extends ConsumingScenario {
    KilledHolding(Profile profile) {
        super(profile);
    }

    /** With autoAck, it does not matter whether the program can read the message. */
    @Override
    public Optional<String> obstacle() {
        return when(workQueues().isEmpty(), NO_WORK_QUEUE)
                .or(() -> profile.log().has(ofWork(ACK).and(Event::isInferred)) ? Optional.empty() : super.obstacle());
    }

    @Override
    public int messages() {
        return profile.takesItsFeed() ? countIn(ofWork(ACK)) : 1;
    }

    @Override
    public Outcome play(Run run, int n) {
        Work work = new Work(profile, run, ofWork(event -> true));
        Optional<Event> ack = startAndAwait(run, run.link().before(nth(ofWork(ACK), n), run::crash));
        if (ack.isEmpty()) {
            return NEVER_LANDED;
        }
        run.awaitDisconnected();
        Event delivery = Objects.requireNonNull(ack.get().answers());
        if (ack.get().isInferred()) {
            return finding(
                    run,
                    Rule.AUTO_ACK,
                    delivery,
                    "left its queue, and the program never got it. A crash loses all that is delivered and not yet done.");
        } else if (profile.effectsOfOneMessage() > 0) {
            return work.judgeAfterANewStart();
        }
        List<Queue> queues = run.topology().queues();
        boolean kept = Wait.upTo(
                run.patience(),
                () -> queues.stream()
                        .flatMap(queue -> run.broker().waitingIn(queue).stream())
                        .anyMatch(message -> Messages.areAlike(message, Messages.of(delivery))));
        return kept
                ? Outcome.passed("RabbitMQ kept the message")
                : Outcome.unknown(
                        "the message is not back in a queue: it may have expired, or gone to another consumer");
    }
}
