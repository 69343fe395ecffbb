package workshop.deadletter;

import static workshop.deadletter.Fixtures.require;

import com.rabbitmq.http.client.domain.QueueInfo;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import workshop.lab.Sandbox;

/** What would take a restart or hours to show, the checks read from the queues' settings. */
final class QueueRules {
    private QueueRules() {}

    static Map<String, QueueInfo> byName(Sandbox lab) {
        Map<String, QueueInfo> queues = new TreeMap<>();
        lab.management().getQueues(lab.vhost()).forEach(queue -> queues.put(queue.getName(), queue));
        return queues;
    }

    /** Holds for a delay queue too. */
    static void requireKeepsItsMessages(QueueInfo queue) {
        String name = queue.getName();
        require(
                queue.isDurable() && !queue.isExclusive() && !queue.isAutoDelete(),
                name + " can disappear with its messages. It must be durable, and neither exclusive nor auto-delete.");
        require(!has(queue, "x-expires"), name + " has x-expires, which deletes the queue with its messages.");
        require(
                !(has(queue, "x-max-length") || has(queue, "x-max-length-bytes")) || refusesWhenFull(queue),
                name + " would push out its oldest message when it is full.");
    }

    static void requireWaitsForItsConsumer(QueueInfo queue) {
        requireKeepsItsMessages(queue);
        require(
                !has(queue, "x-message-ttl"),
                queue.getName() + " has a TTL, so messages would leave it when nobody has dealt with them.");
    }

    static void requireSafeDeadLetters(QueueInfo queue) {
        require(
                has(queue, "x-dead-letter-exchange"),
                queue.getName() + " has no dead-letter exchange, so it drops the messages that it gives up on.");
        require(
                queue.getType().equals("quorum")
                        && "at-least-once".equals(queue.getArguments().get("x-dead-letter-strategy"))
                        && refusesWhenFull(queue),
                queue.getName() + " can lose a dead letter on its way.\n"
                        + "At-least-once dead-lettering needs a quorum queue, x-dead-letter-strategy and x-overflow.");
    }

    static void requireTtl(QueueInfo queue, Duration delay) {
        long ttl = number(queue, "x-message-ttl");
        require(
                ttl == delay.toMillis(),
                "The delay is " + delay.toMillis() + " ms, and " + queue.getName() + " has "
                        + (ttl == Long.MAX_VALUE ? "no x-message-ttl." : "a TTL of " + ttl + " ms."));
    }

    private static boolean has(QueueInfo queue, String argument) {
        return queue.getArguments().containsKey(argument);
    }

    private static boolean refusesWhenFull(QueueInfo queue) {
        return "reject-publish".equals(queue.getArguments().get("x-overflow"));
    }

    /** {@link Long#MAX_VALUE} if the queue has no such argument. */
    static long number(QueueInfo queue, String argument) {
        return queue.getArguments().get(argument) instanceof Number value ? value.longValue() : Long.MAX_VALUE;
    }
}
