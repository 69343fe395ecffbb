package workshop.view.scene;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The exchanges, queues and bindings of every virtual host. It keeps their boxes and routes up to date. */
final class Topology {
    /** Every virtual host has these. Each is drawn once it is used. */
    private static final Map<String, String> BUILT_IN = Map.of(
            "", "direct",
            "amq.direct", "direct",
            "amq.fanout", "fanout",
            "amq.topic", "topic",
            "amq.headers", "headers",
            "amq.match", "headers",
            "amq.rabbitmq.trace", "topic");

    /** A queue that is no queue: its messages go straight to the client that asked. */
    static final String REPLY_TO = "amq.rabbitmq.reply-to";

    private final Picture picture;
    private final Map<String, Exchange> exchanges = new LinkedHashMap<>();
    private final Map<String, Queue> queues = new LinkedHashMap<>();

    Topology(Picture picture) {
        this.picture = picture;
    }

    static boolean isBuiltIn(String exchange) {
        return BUILT_IN.containsKey(exchange);
    }

    Collection<Exchange> exchanges() {
        return exchanges.values();
    }

    Collection<Queue> queues() {
        return queues.values();
    }

    @Nullable
    Exchange exchange(String id) {
        return exchanges.get(id);
    }

    @Nullable
    Exchange exchange(String vhost, String name) {
        String type = BUILT_IN.get(name);
        String id = Box.id("exchange", vhost, name);
        if (type != null && !exchanges.containsKey(id)) {
            add(new Exchange(vhost, name, type, Settings.of(null, null)));
        }
        return exchanges.get(id);
    }

    @Nullable
    Queue queue(String id) {
        return queues.get(id);
    }

    @Nullable
    Queue queue(String vhost, String name) {
        return queues.get(Box.id("queue", vhost, name.startsWith(REPLY_TO) ? REPLY_TO : name));
    }

    /** For a queue that has just shown that it exists. */
    Queue existingQueue(String vhost, String name) {
        Queue known = queue(vhost, name);
        if (known != null) {
            return known;
        }
        Queue queue = new Queue(vhost, name, Settings.of(null, null));
        add(queue);
        return queue;
    }

    /** False if it was there already. */
    boolean add(Exchange exchange) {
        if (exchanges.putIfAbsent(exchange.id(), exchange) != null) {
            return false;
        }
        picture.changed(exchange);
        String alternate = exchange.settings.text("alternate-exchange");
        if (alternate != null) {
            picture.connect(new Route("alternate", exchange.id(), exchangeId(exchange.vhost, alternate), ""));
        }
        return true;
    }

    /** False if it was there already. */
    boolean add(Queue queue) {
        if (queues.putIfAbsent(queue.id(), queue) != null) {
            return false;
        }
        configure(queue, queue.settings);
        return true;
    }

    /** Dead letters through the default exchange are drawn straight to their queue. */
    void configure(Queue queue, Settings settings) {
        queue.settings = settings;
        picture.changed(queue);
        picture.disconnect(
                route -> route.kind().equals("dead-letter") && route.from().equals(queue.id()));
        String exchange = settings.text("dead-letter-exchange");
        String key = settings.text("dead-letter-routing-key");
        if (exchange != null && !exchange.isEmpty()) {
            picture.connect(new Route("dead-letter", queue.id(), exchangeId(queue.vhost, exchange), ""));
        } else if (exchange != null && key != null) {
            picture.connect(new Route("dead-letter", queue.id(), Box.id("queue", queue.vhost, key), ""));
        }
    }

    /** False if it was there already, or if one of its ends is not. */
    boolean bind(Binding binding) {
        Exchange source = exchanges.get(binding.from());
        boolean added = source != null
                && (queues.containsKey(binding.to()) || exchanges.containsKey(binding.to()))
                && source.bindings.add(binding);
        if (added) {
            picture.connect(binding.route());
        }
        return added;
    }

    void unbind(Binding binding) {
        Exchange source = exchanges.get(binding.from());
        if (source != null && source.bindings.remove(binding)) {
            picture.disconnect(binding.route()::equals);
        }
    }

    /** A queue or an exchange, with its bindings. */
    void remove(String id) {
        queues.remove(id);
        exchanges.remove(id);
        exchanges.values().forEach(each -> each.bindings.removeIf(binding -> id.equals(binding.to())));
        picture.remove(id);
    }

    List<Binding> bindings() {
        return exchanges.values().stream()
                .flatMap(each -> each.bindings.stream())
                .toList();
    }

    /** Also draws it, if it is built in. */
    String exchangeId(String vhost, String name) {
        Exchange known = exchange(vhost, name);
        return known == null ? Box.id("exchange", vhost, name) : known.id();
    }
}
