package workshop.routing;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import workshop.common.Problem;
import workshop.common.Program;

/** Sends samples to each kind of exchange, or one message: {@code parcels|events|invoices KEY [header=value ...]}. */
public final class Producer {
    private static final String USAGE = "give parcels, events or invoices, then a routing key, then any header=value";

    private record Message(String exchange, String key, Map<String, Object> headers) {}

    private static final List<Message> SAMPLES = Stream.of(
                    "parcels express",
                    "parcels drone",
                    "events payment.taken.eu",
                    "events order.placed.eu",
                    "events paymnet.taken.us",
                    "invoices ignored region=eu customer=business")
            .map(line -> parse(List.of(line.split(" ", -1))))
            .toList();

    private Producer() {}

    public static void main(String[] args) {
        Program.run(broker -> {
            List<Message> messages = args.length == 0 ? SAMPLES : List.of(parse(List.of(args)));
            try (Connection connection = broker.connectPublisher("lesson04 producer")) {
                Channel channel = connection.createChannel();
                Shop.declare(channel);
                Sender sender = new Sender(channel);
                for (Message message : messages) {
                    String text = message.headers.isEmpty() ? message.key : message.headers.toString();
                    if (sender.send(message.exchange, message.key, message.headers, text)) {
                        System.out.println("Sent to " + message.exchange + ": " + text);
                    } else if (args.length == 0 && message.key.equals("drone")) { // the sample that shows a return
                        System.out.println("Returned by " + message.exchange + ": " + text);
                    } else {
                        throw new Problem(
                                "No binding of " + message.exchange + " matches " + text + ", so it came back.",
                                "compare it with the bindings in Shop.java");
                    }
                }
            }
        });
    }

    private static Message parse(List<String> words) {
        String exchange = "lesson04." + words.get(0);
        if (!List.of(Shop.PARCELS, Shop.EVENTS, Shop.INVOICES).contains(exchange)) {
            throw new Problem("The shop has no exchange called '" + words.get(0) + "'.", USAGE);
        } else if (words.size() < 2) {
            throw new Problem("The routing key is missing.", USAGE);
        }
        Map<String, Object> headers = new TreeMap<>();
        for (String header : words.subList(2, words.size())) {
            String[] parts = header.split("=", 2);
            if (parts.length < 2) {
                throw new Problem("The header '" + header + "' has no value.", USAGE);
            }
            headers.put(Sender.requireShort(parts[0]), parts[1]);
        }
        return new Message(exchange, words.get(1), headers);
    }
}
