package workshop.routing;

import static java.util.stream.Collectors.joining;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.LongString;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import workshop.common.Problem;
import workshop.common.Program;
import workshop.common.Subscription;
import workshop.common.Text;

/** Shows which queues each published message went to, until Ctrl-C. */
public final class Tracer {
    private Tracer() {}

    public static void main(String[] args) {
        Program.run(broker -> {
            // No automatic recovery: a restart turns the firehose off, and this would come back to silence.
            try (Connection connection = broker.connectPublisher("lesson04 tracer");
                    Subscription subscription = listen(connection.createChannel())) {
                Firehose firehose = new Firehose(broker);
                if (firehose.isOn()) { // then it is somebody else's to turn off
                    watch(firehose, subscription);
                } else if (Program.stillRunningAfter(Duration.ZERO)) { // from here on, Ctrl-C waits for the finally
                    try {
                        firehose.turn(/* on= */ true);
                        watch(firehose, subscription);
                    } finally {
                        turnOff(firehose);
                    }
                }
            }
        });
    }

    private static void watch(Firehose firehose, Subscription subscription) {
        System.out.println("Tracing. Ctrl-C stops.");
        while (Program.stillRunningAfter(Duration.ofSeconds(1))) {
            subscription.ended().getNow(null); // throws the cause if deliveries have stopped
            if (isKnownToBeOff(firehose)) {
                throw new Problem("Somebody else turned tracing off, perhaps another Tracer.", "run this again");
            }
        }
    }

    private static boolean isKnownToBeOff(Firehose firehose) {
        try {
            return !firehose.isOn();
        } catch (Problem noAnswer) {
            return false; // the copies come over AMQP, so an outage of the management API is no reason to stop
        }
    }

    private static void turnOff(Firehose firehose) {
        try {
            if (firehose.isOn()) {
                firehose.turn(/* on= */ false);
            }
        } catch (Problem e) {
            System.err.println("Tracing may still be on. End it with rabbitmqctl trace_off -p VHOST, or a restart.");
            throw e;
        }
    }

    public static Subscription listen(Channel channel) throws IOException {
        String queue = Shop.temporaryQueue(channel, "lesson04.trace.");
        channel.queueBind(queue, "amq.rabbitmq.trace", "publish.#");
        channel.basicQos(2); // each copy has the whole body, which may be 16 MiB
        Subscription subscription = new Subscription(channel, queue, (consumerTag, copy) -> {
            System.out.println(describe(copy.getProperties().getHeaders()));
            channel.basicAck(copy.getEnvelope().getDeliveryTag(), /* multiple= */ false);
        });
        channel.basicConsume(queue, /* autoAck= */ false, subscription);
        return subscription;
    }

    /** The broker describes the original message in the headers of its copy. */
    private static String describe(@Nullable Map<String, Object> headers) {
        if (headers == null || !headers.containsKey("exchange_name")) {
            return "A message that is not from the firehose was sent to the tracer's own queue.";
        }
        String exchange = show(headers.get("exchange_name"));
        String queues = show(headers.get("routed_queues"));
        String route = "[" + show(headers.get("routing_keys")) + "] -> " + (queues.isEmpty() ? "no queue" : queues);
        // For the default exchange the firehose names the queue without looking it up.
        return exchange.isEmpty() ? "(default) " + route + ", if it exists" : exchange + " " + route;
    }

    private static String show(@Nullable Object header) {
        if (header instanceof List<?> values) {
            return values.stream().map(Tracer::show).sorted().collect(joining(", "));
        }
        return header instanceof LongString text ? Text.show(text.getBytes()) : String.valueOf(header);
    }
}
