package workshop.audit.scenario;

import static workshop.lab.journal.Kind.PUBLISH;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import workshop.audit.learn.Profile;
import workshop.audit.report.Outcome;
import workshop.audit.report.Rule;
import workshop.audit.stage.Messages;
import workshop.audit.stage.Queue;
import workshop.audit.stage.Run;
import workshop.audit.stage.Topology;
import workshop.lab.Fault;
import workshop.lab.journal.Event;
import workshop.lab.journal.Message;

/** The broker shuts down cleanly and starts again, with messages in its queues. */
final class Restart extends PublishingScenario {
    Restart(Profile profile) {
        super(profile);
    }

    @Override
    public Optional<String> obstacle() {
        return onlyReplies()
                .or(() -> when(
                        profile.log().all(PUBLISH).stream()
                                .map(Messages::of)
                                .noneMatch(message -> isMeantToLast(message, profile.topology())),
                        "its messages expire, or go to queues that are temporary or that it does not declare"));
    }

    @Override
    public boolean savesTime() {
        return true;
    }

    @Override
    public Outcome play(Run run, int n) {
        stopListener(run);
        if (startAndAwait(run, run.link().after(PUBLISH.number(n), () -> {})).isEmpty()) {
            return NEVER_LANDED;
        }
        run.await(() -> false, n == messages() && profile.ends() ? run.patience() : PAUSE);
        run.awaitDisconnected();
        Topology topology = run.topology();
        Map<Queue, List<Message>> before = new LinkedHashMap<>();
        topology.queues().forEach(queue -> before.put(queue, run.broker().waitingIn(queue)));
        List<Event> waiting = run.log().all(PUBLISH).stream()
                .filter(publish -> isMeantToLast(Messages.of(publish), topology))
                .limit(n)
                .toList();
        if (before.entrySet().stream()
                .allMatch(entry -> entry.getValue().isEmpty() && !entry.getKey().isStream())) {
            return Outcome.notTried("no message was waiting in a queue");
        }
        run.journal().fault("RabbitMQ restarts");
        Fault restart = Fault.restart(run.broker().node());
        restart.cause();
        restart.repair();
        for (var entry : before.entrySet()) {
            Optional<Outcome> loss = lossIn(run, entry.getKey(), entry.getValue(), waiting);
            if (loss.isPresent()) {
                return loss.get();
            }
        }
        return Outcome.passed("its messages outlast the restart");
    }

    /** Only a classic queue loses messages in a clean restart. */
    private static Optional<Outcome> lossIn(Run run, Queue queue, List<Message> before, List<Event> publishes) {
        if (before.isEmpty() || !queue.isClassic() || !isMeantToLast(queue)) {
            return Optional.empty();
        }
        Set<Integer> gone = new HashSet<>();
        before.forEach(message -> gone.add(message.checksum()));
        run.broker().waitingIn(queue).forEach(message -> gone.remove(message.checksum()));
        return publishes.stream()
                .filter(publish -> gone.contains(Messages.of(publish).checksum()))
                .filter(publish -> !queue.durable() || !Messages.of(publish).isPersistent())
                .findFirst()
                .map(publish -> finding(
                        run,
                        queue.durable() ? Rule.TRANSIENT_MESSAGE : Rule.TRANSIENT_QUEUE,
                        publish,
                        "was in the queue " + queue.name() + " before the restart, and is gone after it."));
    }

    private static boolean isMeantToLast(Message message, Topology topology) {
        return message.properties().getExpiration() == null
                && topology.queuesBehind(message).stream().anyMatch(Restart::isMeantToLast);
    }

    private static boolean isMeantToLast(Queue queue) {
        return !queue.isTemporary() && !queue.standIn();
    }
}
