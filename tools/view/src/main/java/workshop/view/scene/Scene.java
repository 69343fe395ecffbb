package workshop.view.scene;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.rabbitmq.client.AMQP;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import workshop.lab.journal.Client;
import workshop.lab.journal.Event;
import workshop.lab.journal.Journal;
import workshop.lab.journal.Kind;
import workshop.lab.journal.Message;
import workshop.lab.journal.ServerChange;
import workshop.view.scene.Clients.Channel;
import workshop.view.scene.Clients.Connection;

/** Turns a journal's events into the page's steps. Thread-safe. All times are the journal's nanoseconds. */
public final class Scene {
    /** RabbitMQ acts on a declaration a moment after the link has seen it. */
    private static final long TIME_TO_DECLARE = SECONDS.toNanos(2);

    private final Picture picture = new Picture();
    private final Counts counts = new Counts(picture);
    private final Topology topology = new Topology(picture);
    private final Broker broker = new Broker(topology, picture, counts);
    private final Lives lives = new Lives();
    private final Clients clients = new Clients(picture);
    private final Declaring declaring = new Declaring(topology, broker);
    private final Publishing publishing = new Publishing(topology, broker, picture, counts, lives);
    private final Consuming consuming = new Consuming(topology, broker, picture, counts, lives);
    private final Surveying surveying = new Surveying(topology, picture);
    /** When the wire last changed the queue or exchange with this id, or this binding. */
    private final Map<Object, Long> declared = new HashMap<>();

    private final Nodes nodes;
    private final History history;

    /** Keeps that many steps, and groups events that come faster than {@code stepsPerSecond}. */
    public Scene(List<String> nodeNames, int steps, int stepsPerSecond) {
        nodes = new Nodes(nodeNames, topology, broker, picture);
        history = new History(picture, steps, stepsPerSecond);
        history.startFromHere();
    }

    /** All steps of events that are over. The survey, taken after them, shows what was set up off the wire. */
    public static History.Update replay(List<String> nodeNames, List<Event> events, Survey afterwards) {
        // A first run finds the messages that were put into queues off the wire, so that the second can start with
        // them.
        Scene first = replayed(nodeNames, events, afterwards, Map.of());
        Map<String, Long> waiting =
                first.topology.queues().stream().collect(Collectors.toMap(Queue::id, queue -> queue.surprises));
        return replayed(nodeNames, events, afterwards, waiting).history.after(-1);
    }

    private static Scene replayed(
            List<String> nodeNames, List<Event> events, Survey survey, Map<String, Long> waiting) {
        Scene scene = new Scene(nodeNames, 2 * Journal.EVENTS_KEPT, Integer.MAX_VALUE);
        Set<Object> onTheWire = events.stream()
                .map(event -> event.client() == null
                        ? null
                        : Declaring.subject(event, event.client().vhost()))
                .filter(Objects::nonNull)
                .filter(subject -> !(subject instanceof String id && waiting.getOrDefault(id, 0L) > 0))
                .collect(Collectors.toSet());
        scene.surveying.adoptTopology(survey, onTheWire::contains, scene.nodes.areACluster());
        scene.topology.queues().forEach(queue -> queue.others = waiting.getOrDefault(queue.id(), 0L));
        scene.history.startFromHere();
        events.forEach(scene::follow);
        scene.history.flush(events.isEmpty() ? 0 : events.get(events.size() - 1).nanos());
        return scene;
    }

    public synchronized void follow(Event event) {
        expireUpTo(event.nanos());
        ServerChange change = event.serverChange();
        String kind = change != null && change.isRepair()
                ? "repair"
                : event.kind().name().toLowerCase(Locale.ROOT);
        Client client = event.client();
        Draft step = client == null ? history.beginAlone(kind, event.nanos()) : history.begin(kind, event.nanos());
        step.event = event.number();
        if (change != null) {
            nodes.changed(event.server(), change, step);
        } else if (event.kind() == Kind.NOTE) {
            step.life = lives.named(event.subject());
        }
        boolean worthTelling = client == null || follow(event, client, step);
        if (step.detailed && (worthTelling || event.isSwallowed())) {
            Message message = event.message();
            Lives.Life life = step.life;
            step.text = event.describe(
                    client == null ? "" : clients.of(client).name,
                    life != null ? life.name : message != null ? Contents.nameOf(message) : "");
        }
        history.finish(step);
        if (client != null && event.kind() == Kind.COMMIT && !event.isSwallowed()) {
            commit(event, client);
        }
    }

    /** A story's own words. */
    public synchronized void say(String text, long nanos) {
        Draft step = history.beginAlone("story", nanos);
        step.text = text;
        history.finish(step);
    }

    /** Corrects the picture by a survey that was begun at the time {@code asked}. */
    public synchronized void adopt(Survey survey, long asked, long nanos) {
        declared.values().removeIf(when -> when < asked - TIME_TO_DECLARE);
        surveying.adoptTopology(survey, declared::containsKey, nodes.areACluster());
        List<String> corrected = surveying.adoptDepths(survey, asked);
        if (!corrected.isEmpty()) {
            Draft step = history.beginAlone("report", nanos);
            step.text = "RabbitMQ reports " + corrected.get(0)
                    + (corrected.size() > 1 ? ", and other numbers for " + (corrected.size() - 1) + " more" : "");
            history.finish(step);
        }
    }

    /** Call it often: it ends the group so far, and wakes those who wait for steps. */
    public synchronized void tick(long nanos) {
        expireUpTo(nanos);
        history.flush(nanos);
        notifyAll();
    }

    /** The steps after that number, or all for -1. If there are none yet, it waits for at most the limit. */
    public synchronized History.Update after(long number, Duration limit) throws InterruptedException {
        long deadline = System.nanoTime() + limit.toNanos();
        while (history.last() == number && deadline - System.nanoTime() > 0) {
            NANOSECONDS.timedWait(this, deadline - System.nanoTime());
        }
        return history.after(number);
    }

    /** False for what would only be noise, such as the opening of a channel. */
    private boolean follow(Event event, Client client, Draft step) {
        Connection connection = clients.of(client);
        Message message = event.message();
        String vhost = client.vhost();
        Channel channel = connection.channel(event.channel());
        if (event.kind() == Kind.PUBLISH && channel.transactional && !event.isSwallowed()) {
            channel.uncommitted.add(event);
            step.outcome(() -> "It waits for the commit.");
        } else if (message != null && event.kind() == Kind.PUBLISH) {
            publishing.published(event, message, vhost, connection, step);
        } else if (message != null && event.kind() == Kind.RETURN) {
            publishing.returned(event, message, vhost, connection, step);
        } else if (message != null && event.kind() == Kind.DELIVER) {
            consuming.delivered(event, message, vhost, connection, step);
        } else if (event.kind() == Kind.CONFIRM || event.kind() == Kind.NACK) {
            publishing.answered(event, vhost, connection, step);
        } else if (event.kind() == Kind.ACK || event.kind() == Kind.REJECT || event.kind() == Kind.REQUEUE) {
            consuming.settled(event, vhost, connection, step);
        } else if (!event.isSwallowed()) {
            return followSetUp(event, client, connection, step);
        }
        return true;
    }

    private boolean followSetUp(Event event, Client client, Connection connection, Draft step) {
        switch (event.kind()) {
            case DECLARE_EXCHANGE, DECLARE_QUEUE, BIND, UNBIND, DELETE, PURGE -> {
                boolean changed = declaring.follow(event, client, step);
                Object subject = Declaring.subject(event, client.vhost());
                if (changed && subject != null) {
                    declared.put(subject, event.nanos());
                }
                return changed;
            }
            case OPEN_CHANNEL -> {
                connection.channels.remove(event.channel()); // a number may be used again
                return false;
            }
            case GET -> {
                return false;
            }
            case CONFIRM_MODE, TRANSACTION_MODE -> {
                connection.channel(event.channel()).confirms = true;
                connection.channel(event.channel()).transactional = event.kind() == Kind.TRANSACTION_MODE;
                return false;
            }
            case ROLLBACK -> connection.channel(event.channel()).uncommitted.clear();
            case PREFETCH -> {
                if (event.method() instanceof AMQP.Basic.Qos qos) {
                    connection.consumer.note = "prefetch " + qos.getPrefetchCount();
                }
            }
            case CONSUME -> consuming.subscribed(event, client.vhost(), connection);
            case CANCEL -> consuming.cancelled(event, client.vhost(), connection, step);
            case BLOCKED, UNBLOCKED -> connection.setTrouble(event.kind() == Kind.BLOCKED ? "blocked" : "");
            case CLOSE_CHANNEL -> {
                Channel channel = connection.channel(event.channel());
                consuming.channelEnded(channel, step);
                connection.producer.add(-channel.unconfirmed);
                channel.unconfirmed = 0;
                return !event.isFromClient();
            }
            case CLOSE -> {
                connection.channels.values().forEach(channel -> consuming.channelEnded(channel, step));
                declaring.connectionEnded(client, step);
                clients.end(connection);
            }
            default -> {}
        }
        return true;
    }

    private void commit(Event commit, Client client) {
        Connection connection = clients.of(client);
        List<Event> publishes = connection.channel(commit.channel()).uncommitted;
        for (Event publish : publishes) {
            Draft step = history.begin("publish", commit.nanos());
            step.event = publish.number();
            publishing.published(publish, Objects.requireNonNull(publish.message()), client.vhost(), connection, step);
            step.text = '"' + Objects.requireNonNull(step.life).name + "\" is committed";
            history.finish(step);
        }
        publishes.clear();
    }

    private void expireUpTo(long nanos) {
        for (Queue queue; (queue = broker.dueToExpire(nanos)) != null; ) {
            Draft step = history.begin("expiry", nanos);
            broker.expireFirst(queue, step);
            history.finish(step);
        }
    }
}
