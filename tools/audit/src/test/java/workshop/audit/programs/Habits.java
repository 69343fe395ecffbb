package workshop.audit.programs;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A test program's arguments. With none it is safe, and each one changes one thing. */
record Habits(List<String> words) {
    boolean has(String word) {
        return words.contains(word);
    }

    /** The value of an argument such as {@code count=3}. */
    String get(String name, String usual) {
        return words.stream()
                .filter(word -> word.startsWith(name + "="))
                .map(word -> word.substring(name.length() + 1))
                .findFirst()
                .orElse(usual);
    }

    String declareQueue(Channel channel) throws IOException {
        Map<String, Object> arguments = new HashMap<>(Map.of("x-queue-type", get("type", "classic")));
        if (!get("limit", "").isEmpty()) {
            arguments.put("x-delivery-limit", Integer.valueOf(get("limit", "")));
        }
        if (!get("rejects-to", "").isEmpty()) {
            declareDelayAndParking(channel);
            arguments.put("x-dead-letter-exchange", "amq.topic");
            arguments.put("x-dead-letter-routing-key", "orders." + get("rejects-to", ""));
        }
        return channel.queueDeclare("orders", !has("transient-queue"), false, false, arguments)
                .getQueue();
    }

    private static void declareDelayAndParking(Channel channel) throws IOException {
        Map<String, Object> backInAnHour =
                Map.of("x-message-ttl", 3_600_000, "x-dead-letter-exchange", "", "x-dead-letter-routing-key", "orders");
        channel.queueDeclare("delay", true, false, false, backInAnHour);
        channel.queueBind("delay", "amq.topic", "*.delay.#");
        channel.queueDeclare("parking", true, false, false, null);
        channel.queueBind("parking", "amq.topic", "*.parking.#");
    }

    Connection connect() throws Exception {
        ConnectionFactory factory = new ConnectionFactory();
        factory.useBlockingIo();
        factory.setUri(System.getenv("RABBITMQ_URL"));
        factory.setHost(get("host", factory.getHost()));
        factory.setPassword(get("password", factory.getPassword()));
        factory.setAutomaticRecoveryEnabled(has("recovers"));
        factory.setNetworkRecoveryInterval(100);
        return factory.newConnection();
    }
}
