package workshop.routing;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import workshop.common.Problem;
import workshop.common.Program;

/** Sends the events of each order named in the arguments, or of two sample orders. */
public final class OrderProducer {
    static final List<String> STEPS = List.of("placed", "paid", "packed", "shipped");

    private OrderProducer() {}

    public static void main(String[] args) {
        Program.run(broker -> {
            try (Connection connection = broker.connectPublisher("lesson04 order producer")) {
                Channel channel = connection.createChannel();
                Partitions.declare(channel);
                Sender sender = new Sender(channel);
                for (String orderId : args.length == 0 ? List.of("order-1", "order-2") : List.of(args)) {
                    send(sender, orderId);
                    System.out.println("Sent to partition " + Partitions.of(orderId) + ": " + orderId + " " + STEPS);
                }
            }
        });
    }

    /** Each event is confirmed before the next goes out, so none can overtake one that failed. */
    public static void send(Sender sender, String orderId) throws IOException, InterruptedException, TimeoutException {
        String key = String.valueOf(Partitions.of(orderId));
        for (String step : STEPS) {
            if (!sender.send(Partitions.EXCHANGE, key, Map.of(), orderId + " " + step)) {
                throw new Problem(
                        "Partition " + key + " is gone, so '" + orderId + " " + step + "' came back.",
                        "declare the partitions again, and send the order again");
            }
        }
    }
}
