import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.GetResponse;
import com.rabbitmq.client.MessageProperties;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** "fill" leaves queues on the local broker as the first version declared them; "check" takes their messages out. */
public class OldQueues {
    private static final List<String> TEXTS = List.of("first", "second", "third");
    private static final Map<String, Map<String, Object>> QUEUES = Map.of(
            "lesson02.failed", Map.of(),
            "lesson05.orders", Map.of("x-queue-type", "quorum", "x-delivery-limit", -1));

    public static void main(String[] args) throws Exception {
        try (Connection connection = new ConnectionFactory().newConnection()) {
            for (String queue : QUEUES.keySet()) {
                if (args[0].equals("fill")) {
                    fill(connection.createChannel(), queue);
                } else {
                    check(connection.createChannel(), queue);
                }
            }
        }
        if (args[0].equals("fill")) {
            Thread.sleep(1_500); // RabbitMQ 4.2 loses a quorum queue if it is killed in the queue's first second
        }
    }

    private static void fill(Channel channel, String queue) throws Exception {
        channel.queueDeclare(queue, true, false, false, QUEUES.get(queue));
        channel.confirmSelect();
        for (String text : TEXTS) {
            channel.basicPublish("", queue, MessageProperties.PERSISTENT_BASIC, text.getBytes());
        }
        channel.waitForConfirmsOrDie(30_000);
    }

    private static void check(Channel channel, String queue) throws Exception {
        List<String> found = new ArrayList<>();
        for (GetResponse next; (next = channel.basicGet(queue, true)) != null; ) {
            found.add(new String(next.getBody()));
        }
        if (!found.equals(TEXTS)) {
            throw new AssertionError(queue + " held " + found);
        }
    }
}
