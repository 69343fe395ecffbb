package workshop.routing;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import workshop.common.Program;
import workshop.common.Subscription;

/** Shows which queues each published message went to, until Ctrl-C. */
public final class Tracer {
    private Tracer() {}

    public static void main(String[] args) {
        Program.run(broker -> {
            // No automatic recovery: a restart turns the firehose off, and this would come back to silence.
            try (Connection connection = broker.connectPublisher("lesson04 tracer")) {
                Subscription subscription = listen(connection.createChannel());
                Firehose firehose = new Firehose(broker);
                boolean wasOn = firehose.turn(/* on= */ true);
                try (AutoCloseable asItWas = () -> firehose.turn(wasOn)) {
                    System.out.println("Tracing. Ctrl-C stops.");
                    Program.awaitCtrlC(subscription);
                }
            }
        });
    }

    private static Subscription listen(Channel channel) throws IOException {
        String queue = Shop.temporaryQueue(channel, "lesson04.trace.");
        channel.queueBind(queue, "amq.rabbitmq.trace", "publish.#");
        channel.basicQos(100);
        Subscription subscription = new Subscription(channel, (consumerTag, copy) -> {
            System.out.println(describe(copy.getProperties().getHeaders()));
            channel.basicAck(copy.getEnvelope().getDeliveryTag(), /* multiple= */ false);
        });
        channel.basicConsume(queue, /* autoAck= */ false, subscription);
        return subscription;
    }

    /** The broker describes the original message in the headers of its copy. */
    private static String describe(Map<String, Object> headers) {
        String exchange = String.valueOf(headers.get("exchange_name"));
        List<String> queues = headers.get("routed_queues") instanceof List<?> names
                ? names.stream().map(String::valueOf).sorted().toList()
                : List.of();
        String route =
                headers.get("routing_keys") + " -> " + (queues.isEmpty() ? "no queue" : String.join(", ", queues));
        // For the default exchange the firehose names the queue without looking it up.
        return exchange.isEmpty() ? "(default) " + route + ", if it exists" : exchange + " " + route;
    }
}
