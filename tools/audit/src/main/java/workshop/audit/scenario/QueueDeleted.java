package workshop.audit.scenario;

import static workshop.lab.journal.Kind.CANCEL;
import static workshop.lab.journal.Kind.CLOSE_CHANNEL;
import static workshop.lab.journal.Kind.CONSUME;
import static workshop.lab.journal.Kind.DELIVER;
import static workshop.lab.journal.Kind.FAULT;

import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import workshop.audit.learn.Profile;
import workshop.audit.report.Outcome;
import workshop.audit.report.Rule;
import workshop.audit.stage.Log;
import workshop.audit.stage.Queue;
import workshop.audit.stage.Run;
import workshop.audit.stage.Topology;
import workshop.lab.Trap;
import workshop.lab.journal.Event;

/** The consumer's queue is deleted. Once the consumer has been told, the queue is declared again. */
final class QueueDeleted extends ConsumingScenario {
    private static final Predicate<Queue> LASTING = Predicate.not(Queue::isTemporary);

    QueueDeleted(Profile profile) {
        super(profile);
    }

    @Override
    public Optional<String> obstacle() {
        return super.obstacle().or(() -> when(queues().isEmpty(), "its queues are temporary"));
    }

    @Override
    public Outcome play(Run run, int n) {
        Trap trap = run.link().after(DELIVER.number(n), afterFeeding(run, () -> {
            for (Queue queue : queues()) {
                run.journal().fault("the queue " + queue.name() + " is deleted");
                run.broker().delete(queue);
            }
        }));
        Optional<Event> delivery = startAndAwait(run, trap);
        if (delivery.isEmpty()) {
            return NEVER_LANDED;
        }
        Event fault = run.log().first(FAULT).orElseThrow();
        Predicate<Event> told = CANCEL.or(CLOSE_CHANNEL).and(Log.after(fault));
        Predicate<Event> backByItself = CONSUME.and(Log.after(fault));
        run.await(() -> run.log().has(told), run.patienceToSetUp().dividedBy(2));
        run.await(() -> run.log().has(backByItself), PAUSE.dividedBy(2));
        declareAgain(run);
        Outcome outcome =
                new Recovery(profile, run, LASTING, fault).judge(Rule.IGNORED_CANCEL, delivery.get(), () -> false);
        return outcome.finding() != null && !run.log().has(told)
                ? Outcome.unknown("it stopped consuming, but RabbitMQ sent its client no cancel")
                : outcome;
    }

    private void declareAgain(Run run) {
        run.journal().note("", "the queue is declared again");
        queues().forEach(run.broker()::declare);
        List<String> names = queues().stream().map(Queue::name).toList();
        Topology topology = run.topology();
        topology.bindings().stream()
                .filter(binding -> binding.toQueue() && names.contains(binding.destination()))
                .filter(binding -> !topology.endsWithItsBindings(binding.exchange()))
                .forEach(run.broker()::bind);
    }

    private List<Queue> queues() {
        return profile.consumed().stream().filter(LASTING).toList();
    }
}
