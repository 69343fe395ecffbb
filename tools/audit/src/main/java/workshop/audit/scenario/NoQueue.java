package workshop.audit.scenario;

import static workshop.lab.journal.Kind.RETURN;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import workshop.audit.learn.Profile;
import workshop.audit.report.Outcome;
import workshop.audit.report.Rule;
import workshop.audit.stage.Broker;
import workshop.audit.stage.Messages;
import workshop.audit.stage.Queue;
import workshop.audit.stage.Run;
import workshop.audit.stage.Topology;
import workshop.audit.stage.Topology.Binding;
import workshop.lab.Trap;
import workshop.lab.Wait;
import workshop.lab.journal.Event;
import workshop.lab.journal.Message;

/** No queue takes a message: its bindings are gone, or its queue is. They come back once the program has been told. */
final class NoQueue extends PublishingScenario {
    NoQueue(Profile profile) {
        super(profile);
    }

    @Override
    public Optional<String> obstacle() {
        return onlyReplies();
    }

    @Override
    public Outcome play(Run run, int n) {
        AtomicBoolean removed = new AtomicBoolean();
        Trap trap = beforePublish(run, n, message -> removed.set(remove(run, message)));
        Optional<Event> publish = startAndAwait(run, trap);
        if (publish.isEmpty()) {
            return NEVER_LANDED;
        } else if (!removed.get()) {
            return Outcome.notTried("its queue or its exchange is temporary");
        }
        Publication lost = new Publication(profile, run, publish.get());
        Optional<String> alternate = run.topology().alternateOf(lost.message().exchange());
        if (alternate.isPresent() && Wait.upTo(run.patience(), () -> lost.copiesFound() > lost.earlier())) {
            return Outcome.passed("the alternate exchange took the message");
        }
        return Messages.isMandatory(publish.get())
                ? Loss.withASign(lost, Rule.IGNORED_RETURN)
                : Loss.inSilence(lost, Rule.UNROUTABLE);
    }

    private static boolean remove(Run run, Message message) {
        Topology topology = run.topology();
        List<Queue> queues = topology.queuesBehind(message);
        if (queues.isEmpty() || queues.stream().anyMatch(Queue::isTemporary)) {
            return false;
        }
        Broker broker = run.broker();
        Runnable repair;
        if (message.exchange().isEmpty()) {
            run.journal().fault("the queue " + message.routingKey() + " is deleted");
            broker.delete(queues.get(0));
            repair = () -> broker.declare(queues.get(0));
        } else {
            if (topology.endsWithItsBindings(message.exchange())) {
                return false;
            }
            List<Binding> bindings = topology.bindings().stream()
                    .filter(binding -> binding.exchange().equals(message.exchange()))
                    .toList();
            run.journal().fault("the exchange " + message.exchange() + " loses its bindings");
            bindings.forEach(broker::unbind);
            repair = () -> bindings.forEach(broker::bind);
        }
        run.link().before(RETURN, repair);
        return true;
    }
}
