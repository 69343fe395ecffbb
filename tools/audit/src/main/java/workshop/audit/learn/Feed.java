package workshop.audit.learn;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import workshop.audit.stage.Queue;
import workshop.audit.stage.Run;
import workshop.audit.stage.Samples.Sample;
import workshop.audit.stage.Topology;
import workshop.audit.stage.Topology.Binding;

/** Puts messages in a consumer's queues. They come through a binding if there is one, since it may read the key. */
public final class Feed {
    /** A first, a middle and a last. */
    public static final int FOR_EACH_QUEUE = 3;

    private static final Set<String> KNOWN_TYPES = Set.of("direct", "topic", "fanout", "headers");

    private Feed() {}

    /** Holds the broker's lock, so that a fault can wait until all are in. */
    static void fill(Run run, List<Queue> queues) {
        synchronized (run.broker()) {
            for (int i = 0; i < FOR_EACH_QUEUE; i++) {
                queues.forEach(queue -> put(run, queue, run.stage().samples().next()));
            }
        }
    }

    /** Says whether a queue took it. */
    public static boolean put(Run run, Queue queue, Sample sample) {
        Topology topology = run.topology();
        for (Binding binding : topology.bindings()) {
            String type = topology.typeOf(binding.exchange());
            if (binding.toQueue() && binding.destination().equals(queue.name()) && KNOWN_TYPES.contains(type)) {
                if (putThrough(run, binding, type, sample)) {
                    return true;
                }
                break;
            }
        }
        return run.broker().publish("", queue.name(), sample.properties(), sample.body());
    }

    private static boolean putThrough(Run run, Binding binding, String type, Sample sample) {
        String key = type.equals("topic") ? binding.key().replaceAll("[*#]", "audit") : binding.key();
        Map<String, Object> headers = new HashMap<>(binding.arguments());
        headers.remove("x-match");
        var properties = type.equals("headers")
                ? sample.properties().builder().headers(headers).build()
                : sample.properties();
        return run.broker().publish(binding.exchange(), key, properties, sample.body());
    }
}
