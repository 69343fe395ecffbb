package workshop.audit.learn;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;
import static workshop.lab.journal.Kind.ACK;
import static workshop.lab.journal.Kind.BIND;
import static workshop.lab.journal.Kind.CANCEL;
import static workshop.lab.journal.Kind.CLOSE_CHANNEL;
import static workshop.lab.journal.Kind.DELIVER;
import static workshop.lab.journal.Kind.PUBLISH;

import com.rabbitmq.client.AMQP;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import workshop.audit.stage.CouldNotTell;
import workshop.audit.stage.Log;
import workshop.audit.stage.Messages;
import workshop.audit.stage.Queue;
import workshop.audit.stage.Run;
import workshop.audit.stage.Samples;
import workshop.audit.stage.Stage;
import workshop.audit.stage.Topology;
import workshop.lab.Wait;
import workshop.lab.journal.Event;

/** What the program does when nothing goes wrong, and how to bring it there again. The {@link Learner} fills it in. */
public final class Profile {
    /** A stream's consumer starts at the end, and nothing on the wire says when it has got there. */
    private static final Duration STREAM_START = Duration.ofMillis(500);

    private static final int MOST_TO_COMPARE = 500;
    private static final int MOST_NAMES = 5;

    final Stage stage;
    final Topology provided = new Topology();

    @Nullable
    Companion companion;

    Log log = new Log();
    Topology topology = new Topology();
    List<String> lastLines = List.of();
    /** It ends when its queue is empty, so the messages must be there before it starts. */
    boolean fedFirst;

    boolean publishesUnfed;
    boolean relay;
    boolean ends;
    boolean fails;
    boolean feedEnds;
    long bindingsWhenReady;
    long subscriptionsWhenReady;
    long effectsOfOneMessage;

    Profile(Stage stage) {
        this.stage = stage;
    }

    /** The run with no fault. */
    public Log log() {
        return log;
    }

    public Topology topology() {
        return topology;
    }

    /** The queues that it takes work from. Those for replies to its own requests are left out. */
    public List<Queue> consumed() {
        return consumedIn(log, topology);
    }

    public static List<Queue> consumedIn(Run run) {
        return consumedIn(run.log(), run.topology());
    }

    public int publishes() {
        return log.count(PUBLISH);
    }

    /** How many messages it dealt with. */
    public int inputs() {
        return log.count(Messages.SETTLES);
    }

    /** From its first delivery to its last ack. It may be busy for that long before it notices a fault. */
    public Duration timeToWork() {
        List<Event> work = log.all(DELIVER.or(Messages.SETTLES));
        return Duration.ofNanos(
                work.isEmpty()
                        ? 0
                        : work.get(work.size() - 1).nanos() - work.get(0).nanos());
    }

    /** Whether it ends by itself. */
    public boolean ends() {
        return ends;
    }

    /** Whether each run gives it the same number of messages. */
    public boolean feedEnds() {
        return feedEnds;
    }

    /** Whether it acked what it was fed, and was still well afterwards. */
    public boolean takesItsFeed() {
        return log.has(ACK) && !fails && (ends || !stopsConsuming());
    }

    /** Whether it publishes for the messages that it gets, and only then. */
    public boolean isRelay() {
        return relay;
    }

    public boolean isFedByTheAudit() {
        return companion == null || !companion.feeds();
    }

    /** How often the command of {@code --effects} names a message that was handled once. 0 without that option. */
    public long effectsOfOneMessage() {
        return effectsOfOneMessage;
    }

    /** A consumer that could not use its messages has not been put to the test. */
    public void requireThatItTookItsFeed() {
        if (!consumed().isEmpty() && !takesItsFeed()) {
            String why = !log.has(DELIVER)
                    ? "No message reached the program. If it is slow, raise --patience. A command of --with must publish to its queue."
                    : "The program did not ack the messages that it was given, or it stopped at them. If it expects"
                            + " a certain format, use --message FILE or --with COMMAND. If it is slow, raise --patience.";
            throw new CouldNotTell(why, lastLines);
        }
    }

    @Override
    public String toString() {
        List<String> parts = new ArrayList<>();
        if (!consumed().isEmpty()) {
            parts.add("consumes from " + names(consumed()));
        }
        if (publishes() > 0) {
            parts.add(
                    isRelay()
                            ? "publishes for each message"
                            : "publishes " + publishes() + (publishes() == 1 ? " message" : " messages"));
        }
        List<Queue> madeUp = provided.queues().stream().filter(Queue::standIn).toList();
        String end = ends ? ", and ends." : ", and runs on.";
        return "It " + String.join(" and ", parts)
                + (log.isFull() ? " before the audit stops it. Only its first messages are put to the test." : end)
                + (madeUp.isEmpty() ? "" : " The audit declares for it: " + names(madeUp) + ".");
    }

    private static String names(List<Queue> queues) {
        return queues.stream().limit(MOST_NAMES).map(Queue::name).collect(joining(", "))
                + (queues.size() > MOST_NAMES ? " and " + (queues.size() - MOST_NAMES) + " more" : "");
    }

    /** A run in which all is ready for the program. Set the traps, then call one of the start methods. */
    public Run newRun() {
        Run run = stage.newRun(provided);
        try {
            if (companion != null && !companion.feeds()) {
                companion.startAndAwaitReady(run);
            }
            return run;
        } catch (RuntimeException e) {
            run.close();
            throw e;
        }
    }

    /** Starts it with all that it needs in order to publish. */
    public void startPublishing(Run run) {
        if (publishesUnfed && isFedByTheAudit()) {
            run.start();
        } else {
            startConsuming(run);
        }
    }

    /** Starts it, and gives it its messages. */
    public void startConsuming(Run run) {
        startWith(run, queues -> feed(run, queues));
    }

    /** Starts it, and has its queues filled at the right moment. */
    public void startWith(Run run, Consumer<List<Queue>> feeder) {
        if (fedFirst) {
            feeder.accept(consumed());
            run.start();
        } else if (startUnfed(run)) {
            feeder.accept(consumedIn(run));
        }
    }

    /** Starts it, and says whether it came to wait for messages. */
    private boolean startUnfed(Run run) {
        run.start();
        boolean ready = run.await(
                () -> subscriptionsIn(run.log()) >= subscriptionsWhenReady
                        && run.log().count(BIND) >= bindingsWhenReady,
                startLimit());
        if (consumed().stream().anyMatch(Queue::isStream)) {
            run.awaitQuiet(STREAM_START);
        }
        return ready;
    }

    /** It has started in time once, so a later start may take longer. */
    public Duration startLimit() {
        return stage.options().startTimeout().multipliedBy(2);
    }

    void feed(Run run, List<Queue> queues) {
        if (isFedByTheAudit()) {
            Feed.fill(run, queues);
            return;
        }
        run.startCompanion();
        if (fedFirst) {
            Wait.upTo(startLimit(), () -> !run.companion().isAlive());
        } else {
            run.await(() -> run.log().has(DELIVER) || !run.companion().isAlive(), startLimit());
        }
    }

    /** Whether it has given up the channel or the consumer that a message came by. */
    boolean stopsConsuming() {
        return log.first(DELIVER.and(event -> !fetched(event)))
                .filter(delivery -> log.has(CLOSE_CHANNEL
                        .or(CANCEL)
                        .and(Messages.onChannelOf(delivery))
                        .and(Log.after(delivery))))
                .isPresent();
    }

    static long subscriptionsIn(Log log) {
        return log.all(Messages.ASKS).stream().map(Event::queue).distinct().count();
    }

    private static boolean fetched(Event delivery) {
        return delivery.method() instanceof AMQP.Basic.GetOk;
    }

    boolean looksLikeARelay() {
        int outputs = publishes();
        return !publishesUnfed && outputs > 0 && feedEnds && log.has(ACK) && (outputs % inputs() == 0 || passesIdsOn());
    }

    private boolean passesIdsOn() {
        List<Event> inputs = log.all(DELIVER);
        return inputs.size() <= MOST_TO_COMPARE
                && log.all(PUBLISH).stream()
                        .map(Messages::of)
                        .allMatch(output ->
                                inputs.stream().anyMatch(input -> Messages.mentions(output, Messages.of(input))));
    }

    private static List<Queue> consumedIn(Log log, Topology topology) {
        Set<String> forReplies = log.all(PUBLISH).stream()
                .map(event -> Messages.of(event).properties().getReplyTo())
                .filter(Objects::nonNull)
                .filter(name -> !name.equals(Samples.REPLIES))
                .collect(toSet());
        return log.all(Messages.ASKS).stream()
                .map(Event::queue)
                .distinct()
                .filter(name -> !forReplies.contains(name))
                .flatMap(name -> topology.queue(name).stream())
                .toList();
    }
}
