package workshop.audit.stage;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import workshop.lab.Link;
import workshop.lab.Wait;
import workshop.lab.journal.Event;
import workshop.lab.journal.Journal;
import workshop.lab.journal.Kind;
import workshop.lab.journal.Story;
import workshop.lab.server.Os;

/** One run of the program on an empty broker. Its companion has a link of its own, which no fault touches. */
public final class Run implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(10);
    /** A wait lasts at most this many times its quiet period, however busy the program is. */
    private static final int LONGEST_WAIT = 5;

    private static final Pattern PROMISE =
            Pattern.compile("(?i)\\b(retry|retrying|reconnect\\w*|resubscrib\\w*|restarting|again in)\\b");

    private final Stage stage;
    private final Topology provided;
    private final Log log = new Log();
    private final Log companionLog = new Log();
    private final long began = System.nanoTime();
    private final Journal journal = new Journal();
    private final CompletableFuture<Void> closed = new CompletableFuture<>();
    private final Link link;
    private final Link companionLink;
    private volatile @Nullable Program program;
    private volatile @Nullable Program companion;

    Run(Stage stage, Topology provided) {
        this.stage = stage;
        this.provided = provided;
        link = linkThatHoldsAFloodBack(journal, log);
        companionLink = linkThatHoldsAFloodBack(new Journal(), companionLog);
        stage.door.leadTo(this::admit);
    }

    public Stage stage() {
        return stage;
    }

    public Broker broker() {
        return stage.broker();
    }

    public Duration patience() {
        return stage.options().patience();
    }

    /** For what comes before the program is put to the test. A short {@code --patience} does not hurry that. */
    public Duration patienceToSetUp() {
        return Duration.ofSeconds(Math.max(Options.USUAL_PATIENCE, patience().toSeconds()));
    }

    public Link link() {
        return link;
    }

    public Journal journal() {
        return journal;
    }

    public Log log() {
        return log;
    }

    public Log companionLog() {
        return companionLog;
    }

    /** Starts the program, or starts it again. No connection is admitted until this returns. */
    public synchronized void start() {
        if (program != null) {
            program.kill();
            link.restore();
            journal.fault("the program is started again");
        }
        program = new Program(stage.options().program(), stage.environment());
    }

    public synchronized void startCompanion() {
        String line = Objects.requireNonNull(stage.options().companion());
        companion = new Program(Os.inShell(line), stage.environment());
    }

    public Program program() {
        return Objects.requireNonNull(program);
    }

    public Program companion() {
        return Objects.requireNonNull(companion);
    }

    /** For a trap. All that the link has passed on counts, and nothing after it. */
    public void crash() {
        link.refuseNewConnections();
        journal.fault("the program is killed");
        program().stopAtOnce();
        link.cutOnceHandled();
        program().kill();
    }

    /** All that has been declared so far, by anyone. */
    public Topology topology() {
        return new Topology()
                .add(provided)
                .add(companionLog.all(event -> true))
                .add(log.all(event -> !event.isSwallowed()));
    }

    /** Waits for the sign, and says whether it came. Gives up when the program ends or floods, or after the limit. */
    public boolean await(BooleanSupplier sign, Duration limit) {
        Wait.upTo(limit, POLL, () -> sign.getAsBoolean() || !program().isAlive() || log.isFull());
        if (!program().isAlive()) {
            awaitDisconnected();
        }
        return sign.getAsBoolean();
    }

    /** The same, but each event that counts as progress renews the limit. */
    public boolean awaitWhile(Predicate<Event> progress, BooleanSupplier sign, Duration quiet) {
        long deadline = System.nanoTime() + quiet.toNanos() * LONGEST_WAIT;
        while (true) {
            Predicate<Event> news = progress.and(log.fromNow());
            boolean moved = await(() -> sign.getAsBoolean() || log.has(news), quiet);
            if (!moved || sign.getAsBoolean() || System.nanoTime() - deadline > 0) {
                return sign.getAsBoolean();
            }
        }
    }

    /** The same after a fault. A program that has printed that it will try again gets five times the patience. */
    public boolean awaitRecovery(Predicate<Event> progress, BooleanSupplier sign) {
        return awaitWhile(progress, sign, patience())
                || (program().lines().stream().anyMatch(PROMISE.asPredicate()) && awaitPatiently(sign));
    }

    /** For a program that has had its patience once, and may still be at work. */
    public boolean awaitPatiently(BooleanSupplier sign) {
        return await(sign, patience().multipliedBy(LONGEST_WAIT - 1));
    }

    /** Waits until the program has done nothing but poll for that long. */
    public void awaitQuiet(Duration quiet) {
        awaitWhile(Kind.GET.negate(), () -> false, quiet);
    }

    /** What a program sent just before its end may still be on the way. */
    public void awaitDisconnected() {
        program().kill();
        Wait.upTo(Duration.ofSeconds(10), () -> journal.openConnections() <= 0 || log.isFull());
        link.catchUp();
    }

    public Duration sinceItConnected() {
        List<Event> events = log.all(event -> true);
        return Duration.ofNanos(
                events.isEmpty() ? 0 : System.nanoTime() - began - events.get(0).nanos());
    }

    /** What happened to a message, from that event on, and the trouble around it. */
    public List<String> story(Event start) {
        Predicate<Event> fromStart = Log.after(start).or(start::equals);
        Stream<String> faultsBefore =
                log.all(Kind.FAULT.and(fromStart.negate())).stream().map(Event::toString);
        return Stream.concat(faultsBefore, Story.of(Messages.of(start).name(), log.all(fromStart)).stream())
                .toList();
    }

    private Link linkThatHoldsAFloodBack(Journal into, Log watched) {
        into.addListener(watched::add);
        Link made = new Link(broker().node().port(), into);
        made.before(event -> watched.isFull(), closed::join); // a cut would make the program fail
        return made;
    }

    private synchronized void admit(Socket client) {
        Program other = companion;
        (other != null && other.owns(client) ? companionLink : link).admit(client);
    }

    @Override
    public void close() {
        Stream.of(program, companion).filter(Objects::nonNull).forEach(Program::kill);
        try {
            link.close();
            companionLink.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            closed.complete(null);
        }
    }
}
