package workshop.pubsub;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ObjLongConsumer;
import workshop.common.Problem;
import workshop.common.Program;
import workshop.common.Subscription;

/** Prints the recorded orders, then new ones until Ctrl-C. The argument is the offset to start at, by default 0. */
public final class Replay {
    private Replay() {}

    public static void main(String[] args) {
        Program.run(broker -> {
            String from = args.length == 0 ? "0" : String.join(" ", args);
            if (!from.matches("\\d{1,18}")) {
                throw new Problem(
                        "'" + from + "' is not an offset: a whole number from 0 up.",
                        "say where to start, as in Replay 2, or give no argument");
            }
            try (Connection connection = broker.connectConsumer("lesson03 replay")) {
                System.out.println("Reading " + History.STREAM + " from offset " + from + ". Ctrl-C stops.");
                Program.awaitCtrlC(read(
                        connection.createChannel(),
                        Long.parseLong(from),
                        (event, offset) -> System.out.println("Offset " + offset + ": " + event)));
            }
        });
    }

    /** Hands over each event with its offset, once and in order, starting at {@code from}. */
    static Subscription read(Channel channel, long from, ObjLongConsumer<String> handler) throws IOException {
        History.declare(channel);
        channel.basicQos(100); // a stream insists on a prefetch and on acks; they only pace the reading
        AtomicLong next = new AtomicLong(from);
        Subscription subscription = new Subscription(channel, (consumerTag, delivery) -> {
            long offset = (Long)
                    Objects.requireNonNull(delivery.getProperties().getHeaders().get("x-stream-offset"));
            if (offset >= next.get()) { // after a reconnect the client subscribes at `from` again
                handler.accept(new String(delivery.getBody(), UTF_8), offset);
                next.set(offset + 1);
            }
            channel.basicAck(delivery.getEnvelope().getDeliveryTag(), /* multiple= */ false);
        });
        channel.basicConsume(History.STREAM, /* autoAck= */ false, Map.of("x-stream-offset", from), subscription);
        return subscription;
    }
}
