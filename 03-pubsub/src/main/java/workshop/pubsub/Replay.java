package workshop.pubsub;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import java.io.IOException;
import java.util.Map;
import java.util.function.ObjLongConsumer;
import workshop.common.Problem;
import workshop.common.Program;
import workshop.common.Subscription;
import workshop.common.Text;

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
    public static Subscription read(Channel channel, long from, ObjLongConsumer<String> handler) throws IOException {
        History.declare(channel);
        channel.basicQos(Subscriber.PREFETCH); // a stream insists on a prefetch and on acks; they only pace the reading
        Bookmark bookmark = new Bookmark(from);
        Subscription subscription = new Subscription(channel, History.STREAM, (consumerTag, delivery) -> {
            if (bookmark.isNew(delivery)) {
                handler.accept(Text.show(delivery.getBody()), Bookmark.offsetOf(delivery));
                bookmark.movePast(delivery);
            }
            channel.basicAck(delivery.getEnvelope().getDeliveryTag(), /* multiple= */ false);
        });
        channel.basicConsume(History.STREAM, /* autoAck= */ false, Map.of("x-stream-offset", from), subscription);
        return subscription;
    }
}
