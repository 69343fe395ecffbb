package workshop.audit.scenario;

import static workshop.lab.journal.Kind.CLOSE_CHANNEL;
import static workshop.lab.journal.Kind.CONFIRM;
import static workshop.lab.journal.Kind.NACK;
import static workshop.lab.journal.Kind.TRANSACTION_MODE;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import workshop.audit.learn.Profile;
import workshop.audit.report.Outcome;
import workshop.audit.report.Rule;
import workshop.audit.stage.Messages;
import workshop.audit.stage.Queue;
import workshop.audit.stage.Run;
import workshop.audit.stage.Samples.Sample;
import workshop.lab.Trap;
import workshop.lab.journal.Event;
import workshop.lab.journal.Message;

/** A message's queues are full, and refuse it. They get room again once the program has been told. */
final class FullQueue extends PublishingScenario {
    private static final int ROOMY = 1_000_000_000;
    /** A limit takes a moment to apply, and a quorum queue takes a few messages more than its limit. */
    private static final int MOST_FILLERS = 200;

    /** A transaction gets no nack: for a classic queue, RabbitMQ closes its channel. */
    private static final Predicate<Event> REFUSAL = NACK.or(CLOSE_CHANNEL.and(event -> !event.isFromClient()));

    FullQueue(Profile profile) {
        super(profile);
    }

    @Override
    public Optional<String> obstacle() {
        return onlyReplies();
    }

    @Override
    public Outcome play(Run run, int n) {
        stopListener(run);
        AtomicBoolean full = new AtomicBoolean();
        Trap trap = beforePublish(run, n, message -> full.set(fill(run, message)));
        Optional<Event> publish = startAndAwait(run, trap);
        if (publish.isEmpty()) {
            return NEVER_LANDED;
        } else if (!full.get()) {
            return Outcome.notTried("its queue cannot be made to refuse messages");
        }
        Publication lost = new Publication(profile, run, publish.get());
        if (!lost.asksForAnswer()) {
            return Loss.inSilence(lost, Rule.NO_CONFIRMS);
        }
        Predicate<Event> answer = CONFIRM.or(NACK).and(event -> publish.get().equals(event.answers()));
        run.await(() -> run.log().has(answer.or(REFUSAL)), run.patience());
        if (!run.log().has(answer.and(CONFIRM))) {
            return Loss.withASign(lost, Rule.IGNORED_NACK);
        } else if (!run.log().has(TRANSACTION_MODE.and(Messages.onChannelOf(publish.get())))) {
            return Outcome.notTried("the queue took the message all the same");
        }
        return lost.canBeFound()
                ? Loss.inSilence(lost, Rule.FALSE_COMMIT)
                : Outcome.unknown("RabbitMQ committed it, which does not show that the queue took it");
    }

    private static boolean fill(Run run, Message message) {
        List<Queue> queues = run.topology().queuesBehind(message);
        if (queues.isEmpty() || !queues.stream().allMatch(queue -> canRefuse(run, queue))) {
            return false;
        }
        run.broker().limit(queues, 0);
        if (!queues.stream().allMatch(queue -> refuses(run, queue))) {
            return false;
        }
        queues.forEach(queue -> run.journal().fault("the queue " + queue.name() + " is full"));
        run.link().before(REFUSAL, () -> run.broker().limit(queues, ROOMY));
        return true;
    }

    /** A quorum queue with a consumer does not fill up. */
    private static boolean canRefuse(Run run, Queue queue) {
        boolean consumed = run.log().has(Messages.ASKS.and(Messages.on(queue.name())));
        return !queue.isStream()
                && !"drop-head".equals(String.valueOf(queue.arguments().get("x-overflow")))
                && (queue.isClassic() || !consumed);
    }

    private static boolean refuses(Run run, Queue queue) {
        for (int i = 0; i < MOST_FILLERS; i++) {
            Sample filler = run.stage().samples().next();
            if (!run.broker().publish("", queue.name(), filler.properties(), filler.body())) {
                return true;
            }
        }
        return false;
    }
}
