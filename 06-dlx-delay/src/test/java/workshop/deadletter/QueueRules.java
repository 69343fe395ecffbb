package workshop.deadletter;

import static org.assertj.core.api.Assertions.catchThrowable;
import static workshop.lab.Require.require;

import com.rabbitmq.http.client.domain.ExchangeInfo;
import com.rabbitmq.http.client.domain.QueueInfo;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import workshop.lab.Call;
import workshop.lab.Sandbox;
import workshop.lab.answer.Lasting;

/** What would take a restart or hours to show, the checks read from the queues' settings. */
final class QueueRules {
    private QueueRules() {}

    static Map<String, QueueInfo> byName(Sandbox lab) {
        Map<String, QueueInfo> queues = new TreeMap<>();
        lab.management().getQueues(lab.vhost()).forEach(queue -> queues.put(queue.getName(), queue));
        return queues;
    }

    /** True if the settings alone show that a dead letter with this key has nowhere to go, so nobody need wait for it. */
    static boolean hasNoRoute(Sandbox lab, String queue, String oldKey) {
        Map<String, QueueInfo> queues = byName(lab);
        Map<String, Object> arguments = queues.get(queue).getArguments();
        String name = (String) arguments.get("x-dead-letter-exchange");
        Object key = arguments.getOrDefault("x-dead-letter-routing-key", oldKey);
        if (name.isEmpty()) {
            return !queues.containsKey(key);
        }
        ExchangeInfo exchange = lab.management().getExchange(lab.vhost(), name);
        return exchange == null
                || (exchange.getType().equals("direct")
                        && !exchange.getArguments().containsKey("alternate-exchange")
                        && lab.management().getBindingsBySource(lab.vhost(), name).stream()
                                .noneMatch(binding -> binding.getRoutingKey().equals(key)));
    }

    static void requireWaitsForItsConsumer(QueueInfo queue) {
        Lasting.queue(queue).requireWaitsForItsConsumer();
        Lasting.queue(queue).requireSurvivesManyLooks();
    }

    static String limitOf(QueueInfo queue) {
        Object limit = queue.getArguments().get("x-delivery-limit");
        return limit == null ? "the default delivery limit of 20" : "a delivery limit of " + limit;
    }

    /** Puts a queue with other arguments in the place of this one, and has the answer start again. */
    static void requireAnOldOneIsReported(Sandbox lab, String queue, Call.Job start) throws Exception {
        lab.queues().channel().queueDelete(queue);
        Topology.declareQueue(lab.queues().channel(), queue, Map.of("x-message-ttl", 60_000));
        lab.journal().forgetEvents();
        boolean threw = catchThrowable(start::run) != null;
        require(threw, queue + " exists with a TTL, and declare hid that. Let the broker's error out.");
        lab.queues().channel().queueDelete(queue);
    }

    static void requireTtl(QueueInfo queue, Duration delay) {
        long ttl = number(queue, "x-message-ttl");
        require(
                ttl == delay.toMillis(),
                "The delay is " + delay.toMillis() + " ms, and " + queue.getName() + " has "
                        + (ttl == Long.MAX_VALUE ? "no x-message-ttl." : "a TTL of " + ttl + " ms."));
    }

    /** {@link Long#MAX_VALUE} if the queue has no such argument. */
    static long number(QueueInfo queue, String argument) {
        return queue.getArguments().get(argument) instanceof Number value ? value.longValue() : Long.MAX_VALUE;
    }
}
