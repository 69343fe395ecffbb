package workshop.view.scene;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What RabbitMQ does with messages where no link can see it: it routes, expires, dead-letters and drops them. */
final class Broker {
    /** A consumer may have got a message just in time, and its delivery may still be on the way to the journal. */
    private static final long GRACE_WITH_CONSUMERS = MILLISECONDS.toNanos(200);

    private final Topology topology;
    private final Picture picture;
    private final Counts counts;
    private long nextExpiry = Long.MAX_VALUE;

    Broker(Topology topology, Picture picture, Counts counts) {
        this.topology = topology;
        this.picture = picture;
        this.counts = counts;
    }

    /** The queues that it is routed to, and those of them that are full and refuse it. */
    record Routed(Set<Queue> queues, List<Queue> refusing) {}

    Routed route(Exchange exchange, Copy copy, Draft step) {
        Routed routed = new Routed(Routing.from(exchange, topology, copy, step), new ArrayList<>());
        for (Queue queue : routed.queues()) {
            if (exchange.name.isEmpty()) {
                picture.connect(new Route("default", exchange.id(), queue.id(), ""));
            }
            if (!enqueue(queue, copy, step)) {
                routed.refusing().add(queue);
            }
        }
        return routed;
    }

    /** A consumer has handed it back, or has gone. */
    void requeue(Queue queue, Copy copy, Draft step) {
        if (queue.isPastDeliveryLimit(copy)) {
            deadLetter(queue, copy, "has passed the delivery limit of", Set.of(), step);
        } else if (!queue.isStream()) {
            queue.known.addFirst(copy);
            moved(queue, step);
        }
    }

    void rejected(Queue queue, Copy copy, Draft step) {
        if (!queue.isStream()) {
            deadLetter(queue, copy, "was rejected from", Set.of(), step);
        }
    }

    /** The queue whose first message is the next to expire, if that is due. */
    @Nullable
    Queue dueToExpire(long nanos) {
        if (nanos < nextExpiry) {
            return null;
        }
        Queue first = null;
        nextExpiry = Long.MAX_VALUE;
        for (Queue queue : topology.queues()) {
            if (expiry(queue) < nextExpiry) {
                nextExpiry = expiry(queue);
                first = queue;
            }
        }
        return nanos < nextExpiry ? null : first;
    }

    void expireFirst(Queue queue, Draft step) {
        Copy copy = queue.known.removeFirst();
        step.life = copy.life();
        step.text = quoted(copy) + " expires in " + queue.name + " (inferred)";
        moved(queue, step);
        deadLetter(queue, copy, "has expired in", andAlso(copy.passedThrough(), queue), step);
    }

    /** As by a purge. */
    void dropAll(Queue queue, String why, Draft step) {
        long others = queue.others;
        queue.others = 0;
        dropWhere(queue, copy -> true, why, step);
        if (others > 0) {
            counts.add("gone", others);
            step.gone = true;
            step.outcome(() -> others + " waiting in " + queue.name + " are gone: " + why + ".");
        }
    }

    void dropWhere(Queue queue, Predicate<Copy> which, String why, Draft step) {
        queue.known.stream().filter(which).forEach(copy -> drop(copy, why, step));
        queue.known.removeIf(which);
        moved(queue, step);
    }

    void drop(Copy copy, String why, Draft step) {
        counts.add("gone", 1);
        step.gone = true;
        step.outcome(() -> quoted(copy) + " is gone: " + why + ".");
    }

    void moved(Queue queue, Draft step) {
        queue.lastMove = step.nanos;
        nextExpiry = Math.min(nextExpiry, expiry(queue));
        picture.changed(queue);
    }

    private boolean enqueue(Queue queue, Copy copy, Draft step) {
        boolean full = queue.isSurelyFull();
        if (full && queue.refusesWhenFull()) {
            step.outcome(() -> queue.name + " is full, and refuses it.");
            return false;
        }
        queue.add(copy);
        moved(queue, step);
        if (full && !queue.known.isEmpty()) {
            Copy oldest = queue.known.removeFirst();
            deadLetter(queue, oldest, "is pushed out of the full", andAlso(oldest.passedThrough(), queue), step);
        }
        return true;
    }

    private void deadLetter(Queue queue, Copy copy, String cause, Set<String> passed, Draft step) {
        String name = queue.settings.text("dead-letter-exchange");
        String key = Objects.requireNonNullElse(queue.settings.text("dead-letter-routing-key"), copy.routingKey());
        Exchange exchange = name == null || name.isEmpty() ? null : topology.exchange(queue.vhost, name);
        Queue named = "".equals(name) ? topology.queue(queue.vhost, key) : null;
        Copy letter = copy.deadLettered(key, step.nanos, passed);
        Set<Queue> targets = new HashSet<>();
        if (exchange != null) {
            step.arrow(queue.id(), exchange.id(), "dead-lettered", /* lost= */ false);
            targets = Routing.from(exchange, topology, letter, step);
        } else if (named != null) {
            picture.connect(new Route("dead-letter", queue.id(), named.id(), ""));
            step.arrow(queue.id(), named.id(), "dead-lettered", /* lost= */ false);
            targets.add(named);
        }
        boolean taken = false;
        for (Queue target : targets) {
            if (!passed.contains(target.id()) && enqueue(target, letter, step)) {
                taken = true;
                step.outcome(() -> quoted(copy) + " " + cause + " " + queue.name + ", and is dead-lettered to "
                        + target.name + ".");
            }
        }
        if (!taken && "at-least-once".equals(queue.settings.text("dead-letter-strategy"))) {
            step.outcome(() -> queue.name + " keeps " + quoted(copy) + " until a queue takes its dead letters.");
        } else if (!taken) {
            String lack = name == null ? ", which has no dead-letter exchange" : ", and no queue takes the dead letter";
            drop(copy, "it " + cause + " " + queue.name + lack, step);
        }
    }

    private static long expiry(Queue queue) {
        long expiry = queue.firstExpiry();
        return expiry == Long.MAX_VALUE || queue.consumers == 0 ? expiry : expiry + GRACE_WITH_CONSUMERS;
    }

    private static Set<String> andAlso(Set<String> passed, Queue queue) {
        Set<String> all = new HashSet<>(passed);
        all.add(queue.id());
        return all;
    }

    private static String quoted(Copy copy) {
        return '"' + copy.life().name + '"';
    }
}
