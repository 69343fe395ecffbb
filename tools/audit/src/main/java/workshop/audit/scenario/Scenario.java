package workshop.audit.scenario;

import static workshop.lab.journal.Kind.PUBLISH;

import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Predicate;
import workshop.audit.learn.Profile;
import workshop.audit.report.Finding;
import workshop.audit.report.Outcome;
import workshop.audit.report.Rule;
import workshop.audit.stage.Messages;
import workshop.audit.stage.Run;
import workshop.lab.Trap;
import workshop.lab.Wait;
import workshop.lab.journal.Event;
import workshop.lab.journal.Message;

/** One fault, for one program. */
public abstract class Scenario {
    /** After this long with no event, the program has done what it does at once. */
    static final Duration PAUSE = Duration.ofMillis(400);

    static final Outcome NEVER_LANDED = Outcome.notTried("the program did not get as far as that message");

    final Profile profile;

    Scenario(Profile profile) {
        this.profile = profile;
    }

    /** Whether the program works in the direction that this fault is about. */
    public abstract boolean concernsTheProgram();

    /** Why it cannot be tried all the same. */
    public abstract Optional<String> obstacle();

    /** How many messages there are to aim at. */
    public abstract int messages();

    /** The most telling aim comes first, because a slow fault gets no other. */
    public abstract List<Aim> aims();

    /** Whether it gets one aim only, unless the audit is thorough. */
    public boolean savesTime() {
        return false;
    }

    /** Causes the fault at the n-th message of a run that has not started yet, and judges what follows. */
    public abstract Outcome play(Run run, int n);

    /** The event that the trap struck at, unless the program ended or fell quiet first. */
    final Optional<Event> landing(Run run, Trap trap, Predicate<Event> progress) {
        run.await(() -> trap.hasSprung() || run.log().has(progress), profile.startLimit());
        run.awaitWhile(progress, trap::hasSprung, run.patienceToSetUp());
        Optional<Event> struck = trap.awaitStruck();
        // A link records an event after the fault that it sets off.
        struck.ifPresent(event -> Wait.until(
                "the event is recorded",
                () -> run.log().has(event::equals) || run.log().isFull()));
        return struck.filter(event -> event.message() != null);
    }

    /** For a fault that depends on the event at which it strikes. */
    static Trap beforePublish(Run run, int n, Consumer<Message> fault) {
        AtomicReference<Event> latest = new AtomicReference<>();
        Predicate<Event> moment = PUBLISH.number(n).and(event -> latest.compareAndSet(null, event));
        return run.link()
                .before(
                        moment,
                        afterFeeding(run, () -> fault.accept(Messages.of(Objects.requireNonNull(latest.get())))));
    }

    /** For a fault on the broker. It must not hit the audit's own feeding, which holds the same lock. */
    static Runnable afterFeeding(Run run, Runnable fault) {
        return () -> {
            synchronized (run.broker()) {
                fault.run();
            }
        };
    }

    static Outcome finding(Run run, Rule rule, Event start, String harm) {
        return Outcome.of(new Finding(rule, start, harm, run.story(start)));
    }

    static Optional<String> when(boolean condition, String words) {
        return condition ? Optional.of(words) : Optional.empty();
    }
}
