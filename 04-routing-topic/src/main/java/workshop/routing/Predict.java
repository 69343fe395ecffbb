package workshop.routing;

import com.rabbitmq.client.BuiltinExchangeType;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import workshop.common.Problem;
import workshop.common.Program;

/** Asks the broker whether topic patterns match routing keys: the README's table, or {@code PATTERN KEY...}. */
public final class Predict {
    private record Pair(String pattern, String key) {}

    private static final List<Pair> TABLE = List.of(
            new Pair("order.*", "order.paid"),
            new Pair("order.*", "order.paid.eu"),
            new Pair("order.*", "order"),
            new Pair("order.#", "order"),
            new Pair("order.#.eu", "order.eu"),
            new Pair("#.eu", "order.paid.eu"),
            new Pair("order*", "orders"),
            new Pair("order.paid", "order.*"),
            new Pair("order.*", "Order.paid"),
            new Pair("order.*", "order."),
            new Pair("*", ""),
            new Pair("#", ""));

    private Predict() {}

    public static void main(String[] args) {
        Program.run(broker -> {
            if (args.length == 1) {
                throw new Problem("A pattern needs a routing key to try.", "give both, as in: 'order.*' order.paid");
            }
            List<Pair> pairs = args.length == 0
                    ? TABLE
                    : Stream.of(args).skip(1).map(key -> new Pair(args[0], key)).toList();
            try (Connection connection = broker.connectPublisher("lesson04 predict")) {
                Channel channel = connection.createChannel();
                Sender sender = new Sender(channel);
                for (Pair pair : pairs) {
                    String verdict = matches(channel, sender, pair) ? "matches" : "does not match";
                    System.out.println("'" + pair.pattern + "' " + verdict + " '" + pair.key + "'");
                }
            }
        });
    }

    /** Tries it on an exchange with that one binding. The exchange goes when its queue does. */
    private static boolean matches(Channel channel, Sender sender, Pair pair)
            throws IOException, InterruptedException, TimeoutException {
        String pattern = Sender.requireShort(pair.pattern);
        String name = Shop.temporaryQueue(channel, "lesson04.predict.");
        channel.exchangeDeclare(
                name, BuiltinExchangeType.TOPIC, /* durable= */ false, /* autoDelete= */ true, Map.of());
        channel.queueBind(name, name, pattern);
        return sender.send(name, pair.key, Map.of(), "");
    }
}
