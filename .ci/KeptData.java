import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.GetResponse;
import com.rabbitmq.client.MessageProperties;
import java.sql.DriverManager;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import redis.clients.jedis.RedisClient;

/** Leaves data on the standard ports' servers, and finds it again. Arguments: HOST, then "put" or "find", then kinds. */
public class KeptData {
    private static final List<String> TEXTS = List.of("first", "second", "third");

    private static String host;
    private static boolean put;

    public static void main(String[] args) throws Exception {
        host = args[0];
        put = args[1].equals("put");
        for (String kind : List.of(args).subList(2, args.length)) {
            switch (kind) {
                case "old" -> { // as the first version declared them
                    queue("lesson02.failed", true, Map.of());
                    queue("lesson05.orders", true, Map.of("x-queue-type", "quorum", "x-delivery-limit", -1));
                    // RabbitMQ 4.2.5 saves a new quorum queue's name a second later. Without Ryuk, as here, the first
                    // version kills the broker when it quits, and a kill before that moment would lose the queue.
                    Thread.sleep(put ? 4_000 : 0);
                }
                case "transient" -> queue(kind, false, Map.of());
                case "table" -> table();
                default -> {
                    queue(kind, true, Map.of());
                    key(kind);
                }
            }
        }
    }

    private static void queue(String name, boolean durable, Map<String, Object> arguments) throws Exception {
        ConnectionFactory factory = new ConnectionFactory();
        factory.setHost(host);
        try (Connection connection = factory.newConnection()) {
            Channel channel = connection.createChannel();
            if (put) {
                channel.queueDeclare(name, durable, false, false, arguments);
                channel.confirmSelect();
                for (String text : TEXTS) {
                    channel.basicPublish("", name, MessageProperties.PERSISTENT_BASIC, text.getBytes());
                }
                channel.waitForConfirmsOrDie(30_000);
            } else {
                List<String> found = new ArrayList<>();
                for (GetResponse next; (next = channel.basicGet(name, true)) != null; ) {
                    found.add(new String(next.getBody()));
                }
                expect(name, found);
            }
        }
    }

    private static void key(String name) {
        try (RedisClient redis = RedisClient.create(host, 6379)) {
            if (put) {
                redis.rpush(name, TEXTS.toArray(String[]::new));
            }
            expect("Redis's " + name, redis.lrange(name, 0, -1));
        }
    }

    private static void table() throws Exception {
        String url = "jdbc:postgresql://" + host + ":5432/workshop";
        try (var database = DriverManager.getConnection(url, "workshop", "workshop");
                var sql = database.createStatement()) {
            if (put) {
                sql.execute("CREATE TABLE kept AS SELECT 'first second third' AS texts");
            }
            var row = sql.executeQuery("SELECT texts FROM kept");
            expect("The table", row.next() ? List.of(row.getString(1).split(" ")) : List.of());
        }
    }

    private static void expect(String place, List<String> found) {
        if (!found.equals(TEXTS)) {
            throw new AssertionError(place + " held " + found);
        }
    }
}
