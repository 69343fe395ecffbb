package workshop.audit.report;

import static workshop.lab.journal.Kind.CONNECT;
import static workshop.lab.journal.Kind.CONSUME;
import static workshop.lab.journal.Kind.GET;
import static workshop.lab.journal.Kind.OPEN_CHANNEL;
import static workshop.lab.journal.Kind.PUBLISH;

import com.rabbitmq.client.AMQP;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import workshop.audit.learn.Profile;
import workshop.audit.stage.Log;
import workshop.audit.stage.Messages;
import workshop.audit.stage.Queue;
import workshop.audit.stage.Samples;
import workshop.audit.stage.Topology;
import workshop.lab.journal.Event;
import workshop.lab.journal.Message;

/** Habits that the run with no fault shows on the wire. They do not fail the audit. */
public enum Advice {
    NO_PREFETCH("It consumes with no prefetch, so RabbitMQ may send it the whole queue. Set one with basicQos."),
    NO_IDS("It publishes without message ids, so a consumer cannot tell a repeat from a new message."),
    CONNECTION_PER_MESSAGE("It opens a connection for each message, which is slow. Keep one open."),
    CHANNEL_PER_MESSAGE("It opens a channel for each message, which is slow. Keep one open."),
    POLLING("It polls with basicGet, at one round trip for each message. Use basicConsume."),
    SHARED_CONNECTION("It publishes and consumes on one connection, so an alarm also blocks its acks. Use two."),
    JAVA_SERIALISATION("It sends Java serialisation, which is unsafe to read and ties both sides to Java. Use JSON."),
    REFUSED_BY_4_3("RabbitMQ 4.3 refuses a queue that is neither durable nor exclusive, and a global prefetch."),
    TEMPORARY_QUEUE("It consumes from a queue that ends with it, so it misses all that is sent while it is away."),
    MAYBE_TRANSIENT(
            "It sends transient messages to a queue that it does not declare. A classic queue loses them in a restart.");

    private static final int MANY = 3;

    private final String text;

    Advice(String text) {
        this.text = text;
    }

    public static List<Advice> on(Profile profile) {
        return Stream.of(values()).filter(advice -> advice.appliesTo(profile)).toList();
    }

    String text() {
        return text;
    }

    private boolean appliesTo(Profile profile) {
        Log log = profile.log();
        List<Event> publishes = log.all(PUBLISH);
        return switch (this) {
            case NO_PREFETCH -> log.has(CONSUME.and(consume -> hasNoPrefetch(consume, profile)));
            case NO_IDS ->
                anyMessage(
                        log,
                        message ->
                                !Messages.hasId(message) && message.properties().getCorrelationId() == null);
            case CONNECTION_PER_MESSAGE -> onePerMessage(publishes, log, CONNECT);
            case CHANNEL_PER_MESSAGE ->
                onePerMessage(publishes, log, OPEN_CHANNEL) && !onePerMessage(publishes, log, CONNECT);
            case POLLING -> log.has(GET);
            case SHARED_CONNECTION ->
                log.all(CONSUME.and(consume -> isWorkQueue(consume, profile))).stream()
                        .anyMatch(consume -> log.has(PUBLISH.and(it -> Objects.equals(it.client(), consume.client()))));
            case JAVA_SERIALISATION -> anyMessage(log, Advice::isJavaSerialisation);
            case REFUSED_BY_4_3 ->
                new Topology()
                                .add(log.all(event -> true)).queues().stream()
                                        .anyMatch(queue -> !queue.durable() && !queue.exclusive())
                        || log.has(event -> event.method() instanceof AMQP.Basic.Qos qos && qos.getGlobal());
            case TEMPORARY_QUEUE -> profile.consumed().stream().anyMatch(Queue::isTemporary);
            case MAYBE_TRANSIENT ->
                anyMessage(
                        log,
                        message -> !message.isPersistent()
                                && !message.routingKey().equals(Samples.REPLIES)
                                && profile.topology().queuesBehind(message).stream()
                                        .anyMatch(Queue::standIn));
        };
    }

    private static boolean hasNoPrefetch(Event consume, Profile profile) {
        Predicate<Event> limit = event -> event.method() instanceof AMQP.Basic.Qos qos && qos.getPrefetchCount() > 0;
        return isWorkQueue(consume, profile) && !profile.log().has(limit.and(Messages.onChannelOf(consume)));
    }

    private static boolean isWorkQueue(Event consume, Profile profile) {
        return profile.consumed().stream().anyMatch(queue -> queue.name().equals(consume.queue()));
    }

    /** Whether a new one is opened between each two of its first messages. */
    private static boolean onePerMessage(List<Event> publishes, Log log, Predicate<Event> opens) {
        for (int i = 1; i < Math.min(publishes.size(), MANY); i++) {
            if (!log.has(opens.and(Log.after(publishes.get(i - 1)))
                    .and(Log.after(publishes.get(i)).negate()))) {
                return false;
            }
        }
        return publishes.size() >= MANY;
    }

    private static boolean anyMessage(Log log, Predicate<Message> habit) {
        return log.has(PUBLISH.and(event -> habit.test(Messages.of(event))));
    }

    private static boolean isJavaSerialisation(Message message) {
        byte[] start = message.start();
        return start.length >= 4 && start[0] == (byte) 0xAC && start[1] == (byte) 0xED && start[2] == 0;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
